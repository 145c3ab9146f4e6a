from rewriter.engine.evaluation.verdicts import Verdicts

NAPS, HUMS, SLEEPS, WAVES = "He naps.", "He hums.", "He sleeps.", "He waves."


def test_copies_and_empty_sides_need_nobody():
    nothing = Verdicts([])
    assert nothing.alignment([NAPS, HUMS], [HUMS, NAPS]).ae == 1
    assert nothing.alignment([NAPS], []).ae == 0
    assert nothing.alignment([NAPS, HUMS], [NAPS]) is None


def test_judged_pairs_settle_another_runs_rewrite():
    verdicts = Verdicts([([NAPS, HUMS], [SLEEPS, WAVES], [(0, 0)])])
    assert verdicts.alignment([NAPS, HUMS], [SLEEPS]).ae == 0.5
    assert verdicts.alignment([NAPS, HUMS], [SLEEPS, HUMS]).ae == 1
    assert verdicts.alignment([NAPS, HUMS], [SLEEPS, "He sings."]) is None
    assert verdicts.known_links([NAPS, HUMS], ["He sings.", SLEEPS]) == [(0, 1)]


def test_the_latest_verdict_stands():
    verdicts = Verdicts([([NAPS], [SLEEPS], [(0, 0)]), ([NAPS], [SLEEPS], [])])
    assert verdicts.alignment([NAPS], [SLEEPS]).ae == 0


def test_a_repeat_left_unlinked_stays_surplus():
    assert Verdicts([([NAPS], [SLEEPS, SLEEPS], [(0, 0)])]).alignment([NAPS], [SLEEPS, SLEEPS]).surplus == (1,)


def test_a_later_verdict_on_another_rewrite_overrules_this_one_both_ways():
    unlinked = Verdicts([([NAPS], [SLEEPS], [(0, 0)]), ([NAPS], [SLEEPS, WAVES], [])])
    assert unlinked.alignment([NAPS], [SLEEPS]).ae == 0
    linked = Verdicts([([NAPS], [SLEEPS], []), ([NAPS], [SLEEPS, WAVES], [(0, 0)])])
    assert linked.alignment([NAPS], [SLEEPS]).ae == 1
