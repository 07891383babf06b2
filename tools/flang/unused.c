#include "flang/unused.h"

#include "abi/clang/compiler.h"
#include "flang/kernels.h"
#include "flang/regions.h"
#include "flang/unshare.h"

#include <llvm-c/DebugInfo.h>

static bool is_droppable(const struct map_list *list, size_t index) {
  uint64_t type = map_type_at(list, index);
  return list->kernel && !map_is_member(list, index + 1) &&
         (type & ~(TYPE_TO | TYPE_FROM)) == (TYPE_PARAMETER | TYPE_IMPLICIT);
}

// fork(place, count, body, variables...) becomes body(&thread, &thread, variables...).
static void call_forked_bodies(LLVMModuleRef module, const char *fork) {
  enum { FORKED_BODY = 2 };
  struct values calls = ir_calls_of(module, fork);
  FOR_EACH(call, &calls) {
    LLVMValueRef body = LLVMGetOperand(*call, FORKED_BODY);
    LLVMPositionBuilderBefore(builder, *call);
    struct values arguments = {0};
    for (unsigned index = 1; index < LLVMGetNumArgOperands(*call); index++)
      *APPEND(&arguments) =
          index <= FORKED_BODY ? ir_local(int32_type) : LLVMGetOperand(*call, index);
    if (!LLVMIsAFunction(body) || LLVMCountParams(body) != arguments.count)
      continue;
    ir_call(body, arguments.items, arguments.count);
    LLVMInstructionEraseFromParent(*call);
  }
}

// The runtime's call stays without the variables, because its other operands are the clauses.
static void call_region_bodies(LLVMModuleRef module) {
  struct values calls = ir_calls_of(module, PARALLEL);
  FOR_EACH(call, &calls) {
    LLVMValueRef body = LLVMGetOperand(*call, BODY);
    LLVMValueRef list = LLVMGetOperand(*call, ARGUMENT_LIST);
    LLVMPositionBuilderBefore(builder, *call);
    struct values arguments = {0};
    *APPEND(&arguments) = ir_local(int32_type);
    *APPEND(&arguments) = ir_local(int32_type);
    for (size_t index = 0; arguments.count < LLVMCountParams(body); index++)
      *APPEND(&arguments) = LLVMBuildLoad2(builder, pointer_type, ir_word_at(list, index), "");
    ir_call(body, arguments.items, arguments.count);
    LLVMSetOperand(*call, ARGUMENT_LIST, LLVMConstNull(pointer_type));
  }
}

// loop(place, body, variables, count, ...) gains body(count, variables), and loses the variables.
static void call_loop_bodies(LLVMModuleRef module, const char *loop) {
  enum { LOOP_BODY = 1, VARIABLES, COUNT };
  struct values calls = ir_calls_of(module, loop);
  FOR_EACH(call, &calls) {
    LLVMValueRef body = LLVMGetOperand(*call, LOOP_BODY);
    LLVMValueRef arguments[] = {LLVMGetOperand(*call, COUNT), LLVMGetOperand(*call, VARIABLES)};
    LLVMPositionBuilderBefore(builder, *call);
    ir_call(body, arguments, LLVMCountParams(body)); // it has one if it uses no variable
    LLVMSetOperand(*call, VARIABLES, LLVMConstNull(pointer_type));
  }
}

// An array that is handed to the runtime looks used, even if the body that gets it ignores it.
static void call_bodies_directly(LLVMModuleRef module) {
  static const char *const loops[] = {"for", "distribute", "distribute_for"};
  call_forked_bodies(module, "__kmpc_fork_teams");
  call_forked_bodies(module, "__kmpc_fork_call");
  call_region_bodies(module);
  for (size_t index = 0; index < COUNT_OF(loops); index++) {
    call_loop_bodies(module, new_text("__kmpc_%s_static_loop_4u", loops[index]));
    call_loop_bodies(module, new_text("__kmpc_%s_static_loop_8u", loops[index]));
  }
}

// A copy of the module with only the kernels, each as one function.
static LLVMModuleRef flatten_kernels(LLVMModuleRef module) {
  LLVMModuleRef copy = LLVMCloneModule(module);
  LLVMStripModuleDebugInfo(copy);
  struct values functions = ir_functions(copy);
  FOR_EACH(function, &functions) {
    if (!LLVMIsDeclaration(*function) && !is_outlined(*function))
      LLVMSetLinkage(*function, after_prefix(ir_name(*function), "__omp_offloading_")
                                    ? LLVMExternalLinkage
                                    : LLVMInternalLinkage);
  }
  ir_run_passes(copy, "globaldce");
  call_bodies_directly(copy);
  kernels_prepare_for_inlining(copy);
  ir_flatten(copy);
  return copy;
}

// The mapped variables are the last parameters of either version.
static bool is_used(LLVMModuleRef flat, const struct map_list *list, size_t index) {
  LLVMValueRef kernel = LLVMGetNamedFunction(flat, list->kernel);
  LLVMValueRef parameter = kernel ? LLVMGetLastParam(kernel) : NULL;
  for (size_t later = index + 1; parameter && later < list->count; later++)
    if (map_type_at(list, later) & TYPE_PARAMETER)
      parameter = LLVMGetPreviousParam(parameter);
  return !parameter || LLVMGetFirstUse(parameter);
}

struct unused_maps unused_maps_find(LLVMModuleRef host) {
  struct unused_maps maps = {0};
  LLVMModuleRef flat = NULL;
  struct map_lists lists = map_lists_in(host);
  FOR_EACH(list, &lists) {
    for (size_t index = 0; index < list->count; index++) {
      if (!is_droppable(list, index))
        continue;
      flat = flat ?: flatten_kernels(host);
      if (!is_used(flat, list, index))
        *APPEND(&maps) = (struct unused_map){*list, index};
    }
  }
  return maps;
}

void unused_maps_drop(const struct unused_maps *maps, LLVMModuleRef device) {
  unshare_variables(device);
  LLVMModuleRef flat = flatten_kernels(device);
  FOR_EACH(map, maps) {
    if (!is_used(flat, &map->list, map->index))
      map_set_type(&map->list, map->index, TYPE_LITERAL | TYPE_PARAMETER | TYPE_IMPLICIT);
  }
}
