// What the oneTBB and Taskflow versions of the programs have in common.
#ifndef TOMTE_BENCH_ALGORITHMS_H
#define TOMTE_BENCH_ALGORITHMS_H

#include "programs.h"
extern "C" {
#include "leaves.h"
}

#include <initializer_list>

// Calls add(body, tile written, tiles read) for each task of the factorisation, in serial order.
// A tile is read only after its last write, so a task depends on just the last writer of each.
template <typename Add> void add_factor_tasks(double *matrix, int tiles, int n, Add add) {
  using Tiles = std::initializer_list<int>;
  auto at = [=](int tile) { return matrix + tile * n * n; };
  for (int k = 0; k < tiles; k++) {
    int diagonal = k * tiles + k;
    add([=] { tile_factor(at(diagonal), n); }, diagonal, Tiles{});
    for (int below = diagonal + tiles; below < tiles * tiles; below += tiles)
      add([=] { tile_solve(at(diagonal), at(below), n); }, below, Tiles{diagonal});
    for (int r = k + 1; r < tiles; r++)
      for (int c = k + 1; c <= r; c++) {
        int left = r * tiles + k, right = c * tiles + k, tile = r * tiles + c;
        add([=] { tile_subtract_product(at(left), at(right), at(tile), n); }, tile,
            r == c ? Tiles{left} : Tiles{left, right});
      }
  }
}

// The bodies of the solver's loops. Rows are numbered from 1.
class Solver {
public:
  Solver(double *all_grids, int grid_side) : grids(all_grids), side(grid_side) {}

  double start(int i) const {
    return row_start(i == 1 || i == side, at(X, i), at(R, i), at(P, i), side);
  }
  double apply(int i) const { return row_apply(at(P, i), at(Q, i), side); }
  double advance(int i, double step) const {
    return row_advance(step, at(P, i), at(Q, i), at(X, i), at(R, i), side);
  }
  void turn(int i, double by) const { row_turn(by, at(R, i), at(P, i), side); }

private:
  enum Grid { X, R, P, Q };
  double *at(Grid grid, int i) const { return grids + (grid * (side + 2) + i) * (side + 2) + 1; }

  double *grids;
  int side;
};

#endif
