// The whole programs on oneTBB. The condition lets the linter run where that is not installed.
#include "algorithms.h"

#if __has_include(<oneapi/tbb/flow_graph.h>)
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <deque>
#include <numeric>
#include <vector>

// The dependences of task_group, a preview feature, are 1.2 times quicker, but behind Taskflow too.
void factor_in_parallel(double *matrix, int tiles, int n) {
  using tbb::flow::continue_msg;
  using Node = tbb::flow::continue_node<continue_msg>;
  tbb::flow::graph graph;
  std::deque<Node> nodes;
  std::vector<Node *> last_writer(tiles * tiles);
  add_factor_tasks(matrix, tiles, n, [&](auto body, int written, auto read) {
    Node &node = nodes.emplace_back(graph, [body](continue_msg) { body(); });
    for (int tile : read)
      make_edge(*last_writer[tile], node);
    if (last_writer[written])
      make_edge(*last_writer[written], node);
    last_writer[written] = &node;
  });
  nodes.front().try_put({});
  graph.wait_for_all();
}

void sort_in_parallel(int *values, int *sorted, int length, int cutoff) {
  if (length <= cutoff)
    return sort_serially(values, sorted, length);
  int middle = length / 2;
  tbb::parallel_invoke(
      [=] { sort_in_parallel(sorted, values, middle, cutoff); },
      [=] { sort_in_parallel(sorted + middle, values + middle, length - middle, cutoff); });
  merge_runs(values, middle, length, sorted);
}

static long count_nodes(uint64_t node, int children, int rounds) {
  long below[children], *counts = below;
  auto count_child = [=](int i) {
    uint64_t child = child_of(node, i, rounds);
    counts[i] = has_children(child) ? count_nodes(child, CHILDREN, rounds) : 1;
  };
  tbb::parallel_for(0, children, count_child, tbb::simple_partitioner());
  return std::accumulate(below, below + children, 1L);
}

long count_in_parallel(int root_children, int rounds) {
  return count_nodes(0, root_children, rounds);
}

template <typename Body> static double sum_of_rows(int side, Body body) {
  auto add_rows = [=](tbb::blocked_range<int> rows, double sum) {
    for (int i = rows.begin(); i < rows.end(); i++)
      sum += body(i);
    return sum;
  };
  return tbb::parallel_reduce(tbb::blocked_range(1, side + 1), 0.0, add_rows, std::plus(),
                              tbb::static_partitioner());
}

void solve_in_parallel(double *grids, int side) {
  Solver solver(grids, side);
  double residual = sum_of_rows(side, [=](int i) { return solver.start(i); });
  for (int iteration = 0; iteration < SOLVER_ITERATIONS; iteration++) {
    double previous = residual;
    double curvature = sum_of_rows(side, [=](int i) { return solver.apply(i); });
    residual = sum_of_rows(side, [=](int i) { return solver.advance(i, previous / curvature); });
    tbb::parallel_for(
        1, side + 1, [=](int i) { solver.turn(i, residual / previous); },
        tbb::static_partitioner());
  }
}
#endif
