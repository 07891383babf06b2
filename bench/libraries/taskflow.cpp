// The whole programs on Taskflow. The condition lets the linter run where that is not installed.
#include "algorithms.h"

#if __has_include(<taskflow/taskflow.hpp>)
#include <taskflow/taskflow.hpp>

#include <taskflow/algorithm/for_each.hpp>
#include <taskflow/algorithm/reduce.hpp>

static tf::Executor executor;

// Building the whole graph first takes half the time of dependent_async.
void factor_in_parallel(double *matrix, int tiles, int n) {
  tf::Taskflow graph;
  std::vector<tf::Task> last_writer(tiles * tiles);
  add_factor_tasks(matrix, tiles, n, [&](auto body, int written, auto read) {
    tf::Task task = graph.emplace(body);
    for (int tile : read)
      task.succeed(last_writer[tile]);
    if (!last_writer[written].empty())
      task.succeed(last_writer[written]);
    last_writer[written] = task;
  });
  executor.run(graph).get();
}

static void sort_on_worker(int *values, int *sorted, int length, int cutoff) {
  if (length <= cutoff)
    return sort_serially(values, sorted, length);
  int middle = length / 2;
  tf::TaskGroup group = executor.task_group();
  group.silent_async([=] { sort_on_worker(sorted, values, middle, cutoff); });
  sort_on_worker(sorted + middle, values + middle, length - middle, cutoff);
  group.corun();
  merge_runs(values, middle, length, sorted);
}

void sort_in_parallel(int *values, int *sorted, int length, int cutoff) {
  executor.async([=] { sort_on_worker(values, sorted, length, cutoff); }).get();
}

static long count_on_worker(uint64_t node, int children, int rounds) {
  long below[children], *counts = below;
  auto count_child = [=](int i) {
    uint64_t child = child_of(node, i, rounds);
    counts[i] = has_children(child) ? count_on_worker(child, CHILDREN, rounds) : 1;
  };
  tf::TaskGroup group = executor.task_group();
  // By reference, the closure is small enough for std::function to hold without allocating.
  for (int i = 1; i < children; i++)
    group.silent_async([&count_child, i] { count_child(i); });
  count_child(0);
  group.corun();
  return std::accumulate(below, below + children, 1L);
}

long count_in_parallel(int root_children, int rounds) {
  return executor.async([=] { return count_on_worker(0, root_children, rounds); }).get();
}

template <typename Body>
static tf::Task add_sum(tf::Taskflow &graph, int side, double &sum, Body body) {
  auto add_rows = [=](tf::IndexRange<int> rows, std::optional<double> so_far) {
    double part = so_far.value_or(0);
    for (int i = rows.begin(); i < rows.end(); i++)
      part += body(i);
    return part;
  };
  return graph.reduce_by_index(tf::IndexRange(1, side + 1, 1), sum, add_rows, std::plus(),
                               tf::StaticPartitioner());
}

// One graph, with a condition task that closes the cycle.
void solve_in_parallel(double *grids, int side) {
  Solver solver(grids, side);
  double residual = 0, previous = 0, curvature = 0;
  int iteration = 0;
  tf::Taskflow graph;
  tf::Task start = add_sum(graph, side, residual, [&](int i) { return solver.start(i); });
  tf::Task reset = graph.emplace([&] { previous = residual, residual = curvature = 0; });
  tf::Task apply = add_sum(graph, side, curvature, [&](int i) { return solver.apply(i); });
  tf::Task advance = add_sum(graph, side, residual,
                             [&](int i) { return solver.advance(i, previous / curvature); });
  tf::Task turn = graph.for_each_index(
      1, side + 1, 1, [&](int i) { solver.turn(i, residual / previous); }, tf::StaticPartitioner());
  tf::Task is_done = graph.emplace([&] { return int{++iteration == SOLVER_ITERATIONS}; });
  graph.linearize({start, reset, apply, advance, turn, is_done});
  is_done.precede(reset);
  executor.run(graph).get();
}
#endif
