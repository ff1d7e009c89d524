from itertools import product
from random import Random

from rs_sat.formats.logic.cycles import components
from rs_sat.formats.logic.tables import FoldedTable, compact, from_table
from rs_sat.model import ops
from rs_sat.model.evaluate import evaluate
from rs_sat.model.expr import Op, Variable


def test_a_table_keeps_its_values(seeds):
    for seed in seeds(200):
        random = Random(seed)
        variables = [Variable(i, f"v{i}", tuple(range(random.randint(1, 3)))) for i in range(random.randint(1, 3))]
        worlds = list(product(*[variable.domain for variable in variables]))
        pool = random.choice([[0, 1], [0, 0, 0, 1], [-2, 0, 5], ["a", 1, 2]])
        results = [random.choice(pool) for _ in worlds]
        expr = from_table(variables, results)
        assert [evaluate(expr, world) for world in worlds] == results
        assert [evaluate(compact(expr), world) for world in worlds] == results


def test_a_sum_is_found_only_if_every_entry_fits():
    variables = [Variable(i, f"v{i}", (0, 1, 2)) for i in range(3)]
    results = [10 * a + b * b - c for a, b, c in product(range(3), repeat=3)]
    assert from_table(variables, results).op is Op.SUM
    for position in range(len(results)):
        folded = FoldedTable.of_table(variables, [*results[:position], 99, *results[position + 1 :]])
        assert folded.as_sum(folded.leaves) is None


def test_a_comparison_is_found():
    a, b = (Variable(i, name, (0, 1, 2)) for i, name in enumerate("ab"))
    assert from_table([a, b], [0, 1, 1, 1, 0, 1, 1, 1, 0]) is ops.ne(ops.var(a), ops.var(b))


def test_components_agree_with_reachability(seeds):
    for seed in seeds(50):
        random, nodes = Random(seed), range(1, 9)
        successors = {node: random.sample(nodes, random.randint(0, 2)) for node in nodes}
        reach = {node: {node, *successors[node]} for node in nodes}
        for middle, node in product(nodes, nodes):
            if middle in reach[node]:
                reach[node] |= reach[middle]
        done = set()
        for part in components(nodes, successors.get):
            assert set(part) == {node for node in reach[part[0]] if part[0] in reach[node]}
            done.update(part)
            assert reach[part[0]] <= done
        assert done == set(nodes)
