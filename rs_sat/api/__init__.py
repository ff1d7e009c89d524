"""The functions that programs, notebooks, the command line and the service call."""

from rs_sat.model.results import Result


def _in_notebook(result: Result) -> str:
    from rs_sat.render.html import fragment

    return fragment(result)


Result._repr_html_ = _in_notebook  # type: ignore[attr-defined]  # here, as results may not import their renderers
