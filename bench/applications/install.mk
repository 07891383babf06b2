# Installs the real programs from conda-forge and PyPI, and makes their inputs.
# Part of bench/Makefile.

apps := $(PEERS)/applications

.PHONY: llama.cpp lightgbm pytorch scipy gromacs wheels
llama.cpp: $(apps)/llama/ready $(apps)/model.gguf
lightgbm pytorch scipy: $(apps)/python/ready
gromacs: $(apps)/water/run.tpr
wheels: $(apps)/wheels/has-tomte

$(apps)/wheels/ready:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check scikit-learn lightgbm torch
	touch $@

$(apps)/wheels/has-tomte: $(wildcard ../build-packages/*.whl) | $(apps)/wheels/ready
	$(@D)/bin/pip install --quiet --disable-pip-version-check --force-reinstall $^
	touch $@

$(apps)/llama/ready:
	$(conda) $(@D) 'llama.cpp=*=cpu*'
	touch $@

$(apps)/python/ready:
	$(conda) $(@D) python=3.12 'lightgbm=*=cpu*' pytorch-cpu scipy 'libblas=*=*mkl' gguf
	touch $@

$(apps)/gromacs/ready:
	$(conda) $(@D) 'gromacs=*=nompi_h*'
	touch $@

$(apps)/model.gguf: | $(apps)/python/ready
	$(apps)/python/bin/python applications/jobs.py model $@

# The box is two periods of the sample of water, so that no molecules clash at its faces.
gmx := $(apps)/gromacs/bin/gmx -quiet -nobackup
$(apps)/water/run.tpr: applications/water.top applications/water.mdp | $(apps)/gromacs/ready
	mkdir -p $(@D) && cp $^ $(@D)
	cd $(@D) && { $(gmx) solvate -cs spc216.gro -box 3.72412 -p water.top -o water.gro && \
	  $(gmx) grompp -f water.mdp -c water.gro -p water.top -o $@; } > log 2>&1 || { cat log; false; }
