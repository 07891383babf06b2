#include "cuda/copy_kernel.h"

#include "base/basics.h"

#include <assert.h>
#include <string.h>

enum {
  WIDEST_UNIT = 16,
  WARP_THREADS = 32,
  BLOCK_THREADS = 256,
  MOST_BLOCKS_FOR_PIECE = 256,
};

_Static_assert(sizeof(struct plugin_piece[NEAR_PIECES]) == 384, "the kernel spells out the sizes");

// Copies `bytes` of what is left of a unit, if that has this bit.
#define COPY_REST(bytes, type, value)                                                              \
  "  and.b32 %b, %left, " #bytes ";\n"                                                             \
  "  setp.ne.u32 %p, %b, 0;\n"                                                                     \
  "  @%p ld.global." #type " " value ", [%y];\n"                                                   \
  "  @%p st.global." #type " [%x], " value ";\n"                                                   \
  "  @%p add.u64 %x, %x, " #bytes ";\n"                                                            \
  "  @%p add.u64 %y, %y, " #bytes ";\n"

// The blocks with one x share piece x, of `list` or if that is NULL of `near`. A thread copies a
// unit at a time: the most bytes, up to 16, to which both sides of every row are aligned.
// clang-format off
static const char source[] =
    ".version 6.0\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry tomte_copy(.param .u64 list, .param .align 8 .b8 near[384]) {\n"
    "  .reg .u64 %at, %to, %from, %wide_size, %wide_rows, %to_pitch, %from_pitch, %x, %y;\n"
    "  .reg .u32 %size, %rows, %unit, %row_units, %units, %i, %step, %row, %offset, %left, %a, %b;\n"
    "  .reg .pred %p;\n"
    "  mov.u32 %a, %ctaid.x;\n"
    "  mul.wide.u32 %x, %a, 48;\n"
    "  ld.param.u64 %at, [list];\n"
    "  setp.eq.u64 %p, %at, 0;\n"
    "  @%p bra.uni from_parameters;\n"
    "  add.u64 %at, %at, %x;\n"
    "  ld.global.nc.v2.u64 {%to, %from}, [%at];\n"
    "  ld.global.nc.v2.u64 {%wide_size, %wide_rows}, [%at + 16];\n"
    "  ld.global.nc.v2.u64 {%to_pitch, %from_pitch}, [%at + 32];\n"
    "  bra.uni choose_unit;\n"
    "from_parameters:\n"
    "  mov.u64 %at, near;\n"
    "  add.u64 %at, %at, %x;\n"
    "  ld.param.u64 %to, [%at];\n"
    "  ld.param.u64 %from, [%at + 8];\n"
    "  ld.param.u64 %wide_size, [%at + 16];\n"
    "  ld.param.u64 %wide_rows, [%at + 24];\n"
    "  ld.param.u64 %to_pitch, [%at + 32];\n"
    "  ld.param.u64 %from_pitch, [%at + 40];\n"
    "choose_unit:\n"
    "  cvt.u32.u64 %size, %wide_size;\n"
    "  cvt.u32.u64 %rows, %wide_rows;\n"
    "  or.b64 %x, %to, %from;\n"
    "  or.b64 %y, %to_pitch, %from_pitch;\n"
    "  setp.gt.u32 %p, %rows, 1;\n"
    "  @%p or.b64 %x, %x, %y;\n"
    "  cvt.u32.u64 %a, %x;\n"
    "  or.b32 %a, %a, 16;\n"
    "  sub.u32 %b, 0, %a;\n"
    "  and.b32 %unit, %a, %b;\n"
    "  add.u32 %a, %size, %unit;\n"
    "  sub.u32 %a, %a, 1;\n"
    "  div.u32 %row_units, %a, %unit;\n"
    "  mul.lo.u32 %units, %row_units, %rows;\n"
    "  mov.u32 %a, %ntid.x;\n"
    "  mov.u32 %b, %nctaid.y;\n"
    "  mul.lo.u32 %step, %a, %b;\n"
    "  mov.u32 %b, %ctaid.y;\n"
    "  mov.u32 %i, %tid.x;\n"
    "  mad.lo.u32 %i, %a, %b, %i;\n"
    "next_unit:\n"
    "  setp.ge.u32 %p, %i, %units;\n"
    "  @%p ret;\n"
    "  div.u32 %row, %i, %row_units;\n"
    "  rem.u32 %offset, %i, %row_units;\n"
    "  add.u32 %i, %i, %step;\n"
    "  mul.lo.u32 %offset, %offset, %unit;\n"
    "  sub.u32 %left, %size, %offset;\n"
    "  min.u32 %left, %left, %unit;\n"
    "  cvt.u64.u32 %at, %row;\n"
    "  mad.lo.u64 %x, %at, %to_pitch, %to;\n"
    "  mad.lo.u64 %y, %at, %from_pitch, %from;\n"
    "  cvt.u64.u32 %at, %offset;\n"
    "  add.u64 %x, %x, %at;\n"
    "  add.u64 %y, %y, %at;\n"
    "  setp.eq.u32 %p, %left, 16;\n"
    "  @%p ld.global.v2.u64 {%at, %wide_size}, [%y];\n"
    "  @%p st.global.v2.u64 [%x], {%at, %wide_size};\n"
    "  @%p bra next_unit;\n"
    COPY_REST(8, u64, "%at")
    COPY_REST(4, u32, "%a")
    COPY_REST(2, u16, "%a")
    COPY_REST(1, u8, "%a")
    "  bra next_unit;\n"
    "}\n";
// clang-format on

void copy_kernel_load(struct cuda_device *device) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  CUmodule module;
  CUfunction kernel;
  if (driver.cuModuleLoadData(&module, source) != CUDA_SUCCESS)
    return;
  device->copy_module = module;
  if (driver.cuModuleGetFunction(&kernel, module, "tomte_copy") == CUDA_SUCCESS)
    device->copy_kernel.function = kernel;
}

void copy_kernel_unload(struct cuda_device *device) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  if (device->copy_module)
    driver.cuModuleUnload(device->copy_module);
}

static size_t units_in(const struct plugin_piece *piece) {
  size_t bits = (uintptr_t)piece->to | (uintptr_t)piece->from | WIDEST_UNIT |
                (piece->rows > 1 ? piece->to_pitch | piece->from_pitch : 0);
  return piece->rows * (round_up(piece->size, bits & -bits) >> __builtin_ctzl(bits));
}

// Every piece gets the threads that an average one can use.
void copy_kernel_prepare(const struct cuda_device *device, const struct plugin_piece *pieces,
                         size_t count, struct copy_launch *copy) {
  assert(count > 0);
  size_t units = 0;
  for (size_t index = 0; index < count; index++)
    units += units_in(&pieces[index]);
  size_t threads = round_up(divide_up(units, count), WARP_THREADS);
  *copy = (struct copy_launch){
      .launch = {
          (struct plugin_kernel *)&device->copy_kernel, (void **)&copy->parameters,
          sizeof copy->parameters / sizeof(void *),
          .teams = {count, smaller(divide_up(threads, BLOCK_THREADS), MOST_BLOCKS_FOR_PIECE), 1},
          .threads = {smaller(threads, BLOCK_THREADS), 1, 1}}};
  if (count <= NEAR_PIECES)
    memcpy(copy->parameters.near, pieces, count * sizeof *pieces);
  else
    copy->parameters.list = pieces;
}
