"""The rewriter that needs no training. A caption passes through these modules in order:

words (the parse) -> tagging -> verbs -> splitting (into clauses) -> actions -> wording
"""

from rewriter.engine.rules.rewriter import RuleRewriter

__all__ = ["RuleRewriter"]
