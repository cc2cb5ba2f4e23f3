from iris_rna.model.ensemble import Domain, State
from iris_rna.model.rna import Span
from iris_rna.report.budget import plan_figures
from iris_rna.report.view import View


def plans(bare, states_by_domain, length=600):
    domains = tuple(
        Domain(Span(n * length, (n + 1) * length), (State("." * length, 1 / count, 0),) * count)
        for n, count in enumerate(states_by_domain)
    )
    ensemble = bare("." * length * len(domains), domains=domains)
    return list(plan_figures([View(ensemble, n + 1, []) for n in range(len(domains))]).values())


def test_a_single_domain_gets_every_figure(bare):
    assert plans(bare, [3], 800) == [(["state", "probability"], set())]


def test_landscapes_go_to_domains_with_several_states(bare):
    assert [plan.left_out for plan in plans(bare, [1, 2])] == [{"landscape"}, set()]


def test_colourings_give_way_before_drawings(bare):
    crowded = plans(bare, [3] * 50)
    assert all(plan.colourings == ["state"] for plan in crowded)
    assert not any({"arcs", "structure"} & plan.left_out for plan in crowded)
