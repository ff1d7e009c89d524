"""One generator for each format. It takes a `Random` and returns a `Program`."""

from scripts.end_to_end.formats import asp, deepproblog, dimacs, lengths, neurasp, problem, rssgen, smtlib, task

GENERATORS = {
    "problem": problem.draw,
    "task": task.draw,
    "lengths": lengths.draw,
    "asp": asp.draw,
    "smtlib": smtlib.draw,
    "dimacs": dimacs.draw,
    "rssgen": rssgen.draw,
    "deepproblog": deepproblog.draw,
    "neurasp": neurasp.draw,
    "neurasp-direct": neurasp.draw_direct,
    "neurasp-hidden": neurasp.draw_hidden,
    "neurasp-chance": neurasp.draw_chance,
}
