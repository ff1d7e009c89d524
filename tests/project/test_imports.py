"""The shape of the package."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_in_a_circle_even_inside_a_function():
    graph = grimp.build_graph("rs_sat", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "rs_sat.engines.verdict" in imports["rs_sat.engines.valid"]  # an import inside a function is seen
    TopologicalSorter(imports).prepare()  # raises CycleError, which names the circle
