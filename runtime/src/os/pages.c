#include "os/pages.h"

#include "os/keep_errno.h"
#include "os/topology.h"

#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct cpu_mask memory_nodes;

static void find_nodes(void) { topology_memory_nodes(&memory_nodes); }

size_t pages_size(void) { return sysconf(_SC_PAGESIZE); }

bool pages_have_several_nodes(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_nodes);
  return cpu_mask_count(&memory_nodes) > 1;
}

static void set_policy(void *pages, size_t bytes, int policy, const struct cpu_mask *nodes) {
  KEEP_ERRNO; // a refusal leaves the pages wherever they are first touched
  syscall(SYS_mbind, pages, bytes, policy, nodes->words, (unsigned long)MAX_CPUS, 0);
}

static void prefer_node(void *pages, size_t bytes, int node) {
  struct cpu_mask nodes = {0};
  cpu_mask_add(&nodes, node);
  set_policy(pages, bytes, MPOL_PREFERRED, &nodes);
}

static void lay_out_in_blocks(char *pages, size_t bytes) {
  size_t pages_left = (bytes - 1) / pages_size() + 1;
  int nodes_left = cpu_mask_count(&memory_nodes);
  FOR_EACH_CPU(node, &memory_nodes) {
    size_t share = pages_left / nodes_left--;
    prefer_node(pages, share * pages_size(), node);
    pages += share * pages_size();
    pages_left -= share;
  }
}

static void lay_out(void *pages, size_t bytes, enum page_layout layout) {
  unsigned node;
  if (layout == PAGES_INTERLEAVED)
    set_policy(pages, bytes, MPOL_INTERLEAVE, &memory_nodes);
  else if (layout == PAGES_BLOCKED)
    lay_out_in_blocks(pages, bytes);
  else if (getcpu(NULL, &node) == 0)
    prefer_node(pages, bytes, (int)node);
}

void *pages_map(size_t bytes, enum page_layout layout, bool pinned) {
  void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    return NULL;
  if (layout != PAGES_ANYWHERE && pages_have_several_nodes())
    lay_out(pages, bytes, layout);
  if (pinned && mlock(pages, bytes) != 0) {
    pages_unmap(pages, bytes);
    return NULL;
  }
  return pages;
}

void pages_unmap(void *pages, size_t bytes) { munmap(pages, bytes); }

void pages_discard(void *start, size_t bytes) {
  size_t before_first_page = -(uintptr_t)start & (pages_size() - 1);
  if (bytes < before_first_page + pages_size())
    return;
  KEEP_ERRNO; // locked pages are refused, and simply stay
  madvise((char *)start + before_first_page, (bytes - before_first_page) & -pages_size(),
          MADV_DONTNEED);
}
