# Installs the peers and builds the benchmark programs. run.py calls it.
#
# The programs for the host and the host device are built against the peers, and Tomte runs those
# same files through LD_LIBRARY_PATH. A GPU program contains its device runtime, so each has its own.

BUILD ?= $(abspath ../build)
PEERS ?= $(HOME)/.cache/tomte/peers
GPU_ARCH ?= sm_90

out := $(BUILD)/bench
tomte := $(BUILD)/lib/tomte
includes := -D_GNU_SOURCE -Isupport -Ihost -I../test/support -I../examples
flags := -O2 -g1 -Wall -Wextra -Wshadow $(includes)
headers := $(wildcard */*.h ../test/support/*.h ../examples/*.h) Makefile
with_start = $(foreach program,$(1),$(program) $(program)-first-region $(program)-plain)

other_clangs := $(patsubst %,gpu-clang%,$(notdir $(wildcard ../offload/device/releases/*)))

.DELETE_ON_ERROR:
.PHONY: host uneven libraries search tools device gpu-tomte $(other_clangs) gpu-llvm gpu-drop-in gpu-waiting gpu-profiled gpu-cuda
.PHONY: gpu-gcc gpu-libgomp
host: $(call with_start,$(out)/host-clang $(out)/host-gcc $(out)/host-floor) $(PEERS)/intel/ready
uneven: $(out)/host-clang $(out)/host-gcc
libraries: $(patsubst %,$(out)/host-%,clang gcc tbb taskflow)
search: $(out)/search-clang $(out)/search-gcc
tools: $(out)/tracing
device: $(call with_start,$(out)/device)
gpu-tomte $(other_clangs) gpu-llvm gpu-cuda gpu-gcc: %: $(out)/%
gpu-drop-in: gpu-llvm
gpu-waiting gpu-profiled: gpu-tomte
gpu-libgomp: gpu-gcc $(out)/libgomp/libgomp.so.1
$(shell mkdir -p $(out) $(PEERS))

# The peers. Debian's packages are unpacked and not installed, as they conflict with each other.

conda = $(if $(shell command -v micromamba),micromamba create -qy -c conda-forge -p,\
  $(error the peers come from conda-forge: install micromamba))
unpack = mkdir -p $(@D) && cd $(@D) && apt-get -qq -o APT::Sandbox::User=root download $(1) && \
  for package in *.deb; do dpkg -x $$package . && rm $$package; done

$(PEERS)/host/ready:
	$(conda) $(@D) llvm-openmp=23 libgomp=16
	mkdir -p $(@D)/libomp $(@D)/libgomp
	ln -sf ../lib/libomp.so $(@D)/libomp/libomp.so
	ln -sf ../lib/libomp.so $(@D)/libomp/libomp.so.5
	ln -sf ../lib/libgomp.so.1.0.0 $(@D)/libgomp/libgomp.so.1
	touch $@

$(PEERS)/intel/ready:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-deps 'intel-openmp==2026.*'
	mkdir -p $(@D)/libomp
	ln -sf ../lib/libiomp5.so $(@D)/libomp/libomp.so
	touch $@

$(PEERS)/libraries/ready:
	$(conda) $(@D) tbb-devel=2023 taskflow=4
	touch $@

$(PEERS)/llvm-22/ready:
	$(call unpack,liboffload-22 liboffload-22-dev)
	touch $@

$(PEERS)/llvm-19/ready:
	$(call unpack,libomp5-19 libomp-19-dev)
	touch $@

$(PEERS)/gcc-12/ready:
	../tools/unpack-gcc-offload $(@D)
	touch $@

$(PEERS)/libgomp-12/ready:
	$(call unpack,libgomp1 libgomp-plugin-nvptx1)
	touch $@

# libomptarget 19 refuses what the assembler of CUDA 13 makes.
$(PEERS)/cuda-12/ready:
	$(conda) $(@D) cuda-version=12.6 cuda-nvcc-tools cuda-nvvm-impl cuda-cudart-dev
	ln -sfn targets/x86_64-linux/include $(@D)/include
	touch $@

# The programs.

$(out)/%.o: support/%.c $(headers)
	gcc $(flags) -c $< -o $@
$(out)/%.o: host/%.c $(headers)
	gcc $(flags) -fopenmp-simd -c $< -o $@
$(out)/%.o: offload/%.c $(headers)
	gcc $(flags) -c $< -o $@
$(out)/%.o: search/%.c $(headers)
	gcc $(flags) -c $< -o $@
$(out)/%-plain: support/first_region.c $(headers)
	gcc $(flags) $< -o $@

inputs = $(filter %.c %.cu %.o,$^) -o $@
common := $(out)/main.o $(out)/bench.o $(out)/start_cost.o $(headers)
programs := $(common) $(patsubst %,$(out)/%.o,programs conjugate_gradient leaves neighbour bare_team)
host_inputs := $(programs) $(out)/visits.o $(patsubst %,host/%.c,constructs tasks real_work \
  openmp_programs openmp_solver uneven contended shared_machine scaling)
clang := clang-22 $(flags) -fopenmp -isystem $(PEERS)/host/include -L$(PEERS)/host/libomp

$(out)/host-clang: $(host_inputs)
$(out)/host-gcc: $(host_inputs)
$(out)/host-clang-first-region $(out)/host-gcc-first-region: support/first_region.c $(headers)
$(out)/search-clang $(out)/search-gcc: search/replay.c search/shapes.c $(headers) \
  $(patsubst %,$(out)/%.o,generate describe bench leaves neighbour)
$(out)/host-clang $(out)/host-clang-first-region $(out)/search-clang: | $(PEERS)/host/ready
	$(clang) $(inputs) -Wl,--as-needed -lm
$(out)/host-gcc $(out)/host-gcc-first-region $(out)/search-gcc:
	gcc $(flags) -fopenmp $(inputs) -Wl,--as-needed -lm
$(out)/openmp_solver.o: host/openmp_solver.c $(headers)
	clang-22 $(flags) -fopenmp -c $< -o $@
$(out)/host-floor: $(out)/floor.o $(out)/floor_runtime.o $(out)/conjugate_gradient.o $(out)/openmp_solver.o \
  $(out)/leaves.o $(out)/neighbour.o $(out)/bare_team.o $(common)
	gcc $(inputs) -lm
# glibc's libdl is empty.
$(out)/host-floor-first-region: host/floor_start.c $(headers)
	gcc $(flags) $(inputs) -Wl,--no-as-needed -l:libdl.so.2

$(out)/host-tbb: library := -L$(PEERS)/libraries/lib -ltbb
$(out)/host-tbb $(out)/host-taskflow: $(out)/host-%: libraries/%.cpp $(programs) | $(PEERS)/libraries/ready
	g++ $(flags) -std=c++20 -DNDEBUG -isystem $(PEERS)/libraries/include $< $(inputs) $(library)

$(out)/tracing: tools/tracing.c $(out)/main.o $(out)/bench.o $(headers)
	gcc $(flags) -fopenmp $(inputs)

$(out)/device: offload/launches.c offload/host_device.c offload/large_maps.c $(common)
$(out)/device-first-region: support/first_region.c $(headers)
$(out)/device $(out)/device-first-region: | $(PEERS)/host/ready $(PEERS)/llvm-22/ready
	$(clang) -DON_DEVICE -fopenmp-targets=x86_64-pc-linux-gnu $(inputs) \
	  -L$(PEERS)/llvm-22/usr/lib/llvm-22/lib -Wl,-rpath-link,$(PEERS)/host/libomp

gpu_inputs := offload/launches.c offload/time_loop.c offload/transfers.c offload/kernels.c $(common)
gpu_flags := $(filter-out -O2 -g1,$(flags)) -O3 --offload-arch=$(GPU_ARCH) -Wno-unknown-cuda-version
llvm_19 := $(PEERS)/llvm-19/usr/lib/llvm-19/lib

$(out)/gpu-tomte: compiler := clang-22
$(addprefix $(out)/,$(other_clangs)): compiler = $(@F:gpu-clang%=clang-%)
$(out)/gpu-tomte $(addprefix $(out)/,$(other_clangs)): $(gpu_inputs) \
  $(shell find $(tomte) -name '*.cfg' -o -name '*.a' -o -name '*.bc')
	$(compiler) --config=$(tomte)/$(compiler).cfg $(gpu_flags) $(inputs)
$(out)/gpu-llvm: $(gpu_inputs) | $(PEERS)/llvm-19/ready $(PEERS)/cuda-12/ready
	PATH=$(PEERS)/cuda-12/bin:$$PATH clang-19 $(gpu_flags) -fopenmp -foffload-lto $(inputs) \
	  --cuda-path=$(PEERS)/cuda-12 -isystem $(llvm_19)/clang/19/include -L$(llvm_19)
$(out)/gpu-cuda: $(patsubst %,offload/%.cu,launches time_loop transfers kernels) $(out)/starts.o $(common)
	nvcc -O3 -arch=$(GPU_ARCH) $(includes) $(inputs)
# gcc 12 has CUDA's assembler check its code for sm_35, and makes text relocations.
$(out)/gpu-gcc: offload/launches.c offload/kernels.c $(out)/starts.o $(common) | $(PEERS)/gcc-12/ready
	$(PEERS)/gcc-12/usr/bin/gcc $(flags) -Wno-unused -fopenmp -foffload=nvptx-none -no-pie \
	  -foffload-options=nvptx-none=-Wa,--no-verify -foffload-options=-latomic $(inputs)
$(out)/libgomp/libgomp.so.1: $(PEERS)/libgomp-12/ready
	mkdir -p $(@D) && cp $(<D)/usr/lib/*/libgomp*.so.1 $(@D)

# LLVM's libraries with all they load, for a machine without LLVM, compressed in pieces that many
# CPUs can unpack. A solver and Unicode tables of 55 MB are loaded but never used: only their names go.
$(PEERS)/llvm-19/packed: | $(PEERS)/llvm-19/ready
	rm -rf $@.tmp && mkdir -p $@.tmp/lib
	LD_LIBRARY_PATH=$(llvm_19) ldd $(llvm_19)/libomptarget.so.19.1 | grep -o '/[^ ]*' | \
	  grep -Ev '/(libc|libm|libstdc\+\+|libgcc_s|ld-linux[^.]*)\.so' | \
	  xargs cp -t $@.tmp/lib $(llvm_19)/libomptarget.so.19.1
	for unused in $@.tmp/lib/libz3.* $@.tmp/lib/libicudata.*; do \
	  nm -Dj --defined-only $$unused | sed -n 's/^\(Z3_\|icudt\).*/char &;/p' > $@.tmp/lib/names.c && \
	  gcc -shared $@.tmp/lib/names.c -o $$unused || exit; done
	tar -c -C $@.tmp/lib --remove-files . | split -b 16M - $@.tmp/piece-
	xz -3 -T0 $@.tmp/piece-*
	mv $@.tmp $@

include applications/install.mk
