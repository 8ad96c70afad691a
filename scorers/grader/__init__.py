"""The grader: a model as the second reader, and the checks that it must pass."""
