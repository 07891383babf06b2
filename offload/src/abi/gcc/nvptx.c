#include "abi/gcc/nvptx.h"

static failure prepare_image(struct image *image) {
  (void)image;
  return "Tomte cannot launch gcc's PTX";
}

const struct front_end nvptx_front_end = {.prepare_image = prepare_image};
