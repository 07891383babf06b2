"""Prints a C program of random target loops, each of which it checks against the host's result.

usage: random_loops.py SEED COUNT

All values are small whole numbers, so that no result depends on the order of a sum.
"""

import random
import sys

HEAD = """\
#include <math.h>
#include <stdio.h>
#include <string.h>
enum { MOST = 1 << 19, BINS = 7 };
static int in[MOST];
struct results { long out[MOST]; double bins[BINS]; int counts[BINS]; double last, reduced[3]; };
static struct results wanted, got;
#pragma omp declare target
static __attribute__((noinline)) long shuffled(long k) {
  int table[5];
  for (int j = 0; j < 5; j++) table[(k + j) % 5] = j;
  return table[k % 3];
}
#pragma omp end declare target
"""

MAIN = """\
typedef void loop(struct results *r, int *in, int n, int step);
static int differ(const char *name, loop *on_host, loop *on_device, int n) {
  memset(&wanted, 0, sizeof wanted), memset(&got, 0, sizeof got);
  on_host(&wanted, in, n, 2), on_device(&got, in, n, 2);
  return memcmp(&wanted, &got, sizeof got) && printf("%s is wrong for %d\\n", name, n);
}
int main(void) {
  int failures = 0;
  for (int i = 0; i < MOST; i++) in[i] = i * 2654435761U >> 25;
#pragma omp target enter data map(to : in)
"""

PRIVATE = "firstprivate(tiny, few)"
CONSTRUCTS = [
    *["teams distribute parallel for"] * 4,
    *["teams distribute parallel for simd"] * 2,
    *["teams distribute"] * 3,
    "teams distribute simd",
    "parallel for",
    "parallel for simd",
]

# Parallel loops inside a team's iteration.
INNER_LOOPS = [
    '{ double s = 1; _Pragma("omp parallel for reduction(+:s)")'
    " for (int j = 0; j < k % 300; j++) s += in[j]; v += s; }",
    '{ long s = 0; int m = 0; _Pragma("omp parallel for reduction(+:s) reduction(max:m) if(k & 1)")'
    " for (long j = k % 40; j > 0; j--) s += j, m = in[j] > m ? in[j] : m; v += s + m; }",
    '{ int row[150]; _Pragma("omp parallel for simd") for (int j = 0; j < 150; j++) row[j] = j + k;'
    " v += row[k % 150]; }",
    '{ int l; _Pragma("omp parallel for lastprivate(l) num_threads(5)")'
    " for (int j = 0; j <= k % 20; j++) l = in[j]; v += l; }",
]

# Each may use k, which is different in each iteration, and changes v.
STATEMENTS = [
    "v += in[(k * 7 + 3) % MOST];",
    "if (in[k] % 3 == 0) v += 5; else if (k & 4) v -= 2;",
    "for (int j = 0; j < in[k] % 9; j++) v += in[j] * j;",
    "v += shuffled(k);",
    "v += few[k % 3];",
    "v += (long)floor(exp(in[k] % 4));",
    "v += tiny.a + tiny.b * tiny.c;",
    "if (k % 11 == 5) continue;",
    '{ _Pragma("omp atomic") r->bins[k % BINS] += in[k]; }',
    '{ _Pragma("omp atomic") r->counts[in[k] % BINS] ^= k; }',
]
# gcc lets the lanes of a simd loop share an array that is declared in its body.
NOT_IN_SIMD = [
    "{ int mine[6]; for (int j = 0; j < 6; j++) mine[j] = in[k] + j; v += mine[k % 6]; }",
    '{ long s = 0; _Pragma("omp simd reduction(+:s)") for (int j = 0; j < k % 50; j++) s += in[j];'
    " v += s; }",
]

# The clause's operator, the statement, and the types that it suits.
ANY = ["int", "long", "unsigned", "float", "double"]
REDUCTIONS = [
    ("+", "{0} += v & 3;", ANY),
    ("+", "{0} -= v & 1;", ["int", "double"]),
    ("*", "{0} *= k == 2 || k == 77 || k == 40000 ? 2 : 1;", ANY),
    ("min", "if (v + 50 < {0}) {0} = v + 50;", ANY),
    ("max", "{0} = v + 50 > {0} ? v + 50 : {0};", ANY),
    ("|", "{0} |= 1 << (k % 29);", ["int", "long"]),
    ("&", "{0} &= ~(k == 9);", ["unsigned", "long"]),
    ("^", "{0} ^= v;", ["int", "unsigned"]),
    ("||", "{0} = {0} || k == 500;", ["int"]),
]


def loop_head(chance: random.Random) -> tuple[str, str, str]:
    """The loops, the expression for k, and a clause."""
    index = chance.choice(["int", "long", "unsigned", "unsigned long"])
    step = chance.choice(["1", "1", "3", "step"])
    start = chance.choice([0, 0, 5])
    outer = f"for ({index} i = 0; i < n / 37; i++)"
    return chance.choice(
        [
            (f"for ({index} i = {start}; i < n; i += {step})", "i", ""),
            (f"for ({index} i = {start}; i < n; i += {step})", "i", ""),
            (f"for ({index} i = 0; i < {chance.choice([1, 2, 64, 50000])}; i++)", "i", ""),
            (f"for (long i = n - 1; i >= {start}; i -= {step})", "i", ""),
            ("for (int *p = in; p < in + n; p++)", "p - in", ""),
            (
                f"{outer} for ({index} l = {start}; l < 37; l += {step})",
                "i * 37 + l",
                "collapse(2)",
            ),
        ]
    )


def function(name: str, chance: random.Random) -> str:
    construct = chance.choice(CONSTRUCTS)
    loops, position, collapse = loop_head(chance)
    clauses = [collapse]
    if "teams" in construct:
        clauses.append(chance.choice(["", "", "", "thread_limit(3)", "num_teams(70)"]))
    if "parallel" in construct:
        clauses.append(chance.choice(["", "", "", "schedule(static, 2)", "num_threads(4)"]))
    choices = STATEMENTS if "simd" in construct else STATEMENTS + NOT_IN_SIMD
    statements = chance.sample(choices, chance.randrange(4))
    if construct == "teams distribute":
        statements += chance.sample(INNER_LOOPS, chance.randrange(3))
    before, after = "", ""
    for number in range(chance.choice([0, 1, 1, 2, 3])):
        operator, statement, types = chance.choice(REDUCTIONS)
        start = {"min": 1000, "&": 255, "||": 0}.get(operator, 1)
        before += f"{chance.choice(types)} r{number} = {start};"
        clauses.append(f"reduction({operator} : r{number})")
        statements.append(statement.format(f"r{number}"))
        after += f"r->reduced[{number}] = r{number};"
    if chance.random() < 0.2:
        clauses.append("lastprivate(last)")
        statements.insert(0, "last = k;")
        after += "if (n > 100) r->last = last;"
    body = f"""{loops} {{
    long k = {position}, v = in[k];
    {" ".join(statements)}
    r->out[k] += v + 1;
  }}"""
    text = ""
    pragma = f"#pragma omp target {construct} {' '.join(clauses)} map(r[:1]) {PRIVATE}"
    for suffix, directive in ("_on_host", ""), ("", pragma):
        text += f"""\
static __attribute__((noipa)) void {name}{suffix}(struct results *r, int *in, int n, int step) {{
  struct {{ signed char a; short b; int c; }} tiny = {{-step, 300, n % 5}};
  long last = 0, few[3] = {{step, 1, 4}};
  {before}
{directive}
  {body}
  {after}
}}
"""
    return text


def main() -> None:
    chance = random.Random(int(sys.argv[1]))
    functions = {f"loop{n}": function(f"loop{n}", chance) for n in range(int(sys.argv[2]))}
    print(HEAD, *functions.values(), MAIN, sep="\n")
    for name, text in functions.items():
        # These take long on gcc's runtime.
        is_slow = '"omp parallel' in text or "teams" not in text
        for most in 1, 70, 3000, 6000 if is_slow else 1 << 19:
            length = chance.randrange(most)
            print(f'  failures += differ("{name}", {name}_on_host, {name}, {length});')
    print("  return failures != 0;\n}")


if __name__ == "__main__":
    main()
