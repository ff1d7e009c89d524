"""`python -m scripts.benchmark.count_cnf ganak|approxmc FILE` counts a CNF from `listed.cnf` with one library alone."""

import sys


def count(engine: str, path: str) -> int:
    with open(path) as lines:
        top = int(next(lines).split()[2])
        counted = list(map(int, next(lines).split()[2:-1]))
        clauses = [list(map(int, line.split()[:-1])) for line in lines]
    clauses.append([top, -top])  # declares every variable
    if engine == "ganak":
        import pyganak

        counter = pyganak.Counter()
        counter.add_clauses(clauses)
        counter.set_sampling_set(counted)
        return int(counter.count())
    import pyapproxmc

    counter = pyapproxmc.Counter(seed=1, epsilon=0.8, delta=0.2)
    counter.add_clauses(clauses)
    cells, hashes = counter.count(counted)
    return int(cells << hashes)


if __name__ == "__main__":
    print("count", count(*sys.argv[1:]))
