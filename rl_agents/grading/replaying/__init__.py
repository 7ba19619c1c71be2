"""The replay check: the same transitions go to someone's learner and to ours."""
