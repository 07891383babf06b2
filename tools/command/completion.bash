# Completion for the tomte command.
# shellcheck shell=bash

_tomte() {
  local word=${COMP_WORDS[COMP_CWORD]} verb=${COMP_WORDS[1]} options=--help at=2
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W 'info run dump trace profile check flags --help --version' -- "$word")
    return
  fi
  [[ $verb == dump || $verb == trace || $verb == profile ]] && options+=' --output'
  [[ $verb == profile ]] && options+=' --json'

  # Finds the program's place. Where nothing is offered, the shell completes file names.
  while ((at < COMP_CWORD)) && [[ ${COMP_WORDS[at]} == -* ]]; do
    [[ ${COMP_WORDS[at]} == -o || ${COMP_WORDS[at]} == --output ]] && ((at++))
    [[ ${COMP_WORDS[at]} == = ]] && ((at++))
    ((at++))
  done
  COMPREPLY=()
  ((at == COMP_CWORD)) || return 0
  if [[ $word == -* || $verb == info ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
  elif [[ $word && $word != */* && $word != .* ]]; then
    mapfile -t COMPREPLY < <(compgen -c -- "$word")
  fi
}

complete -o default -F _tomte tomte
