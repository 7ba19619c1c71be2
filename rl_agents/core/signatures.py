"""Reads the parameters of anyone's function."""

import inspect
from annotationlib import Format
from functools import partial

# By default it would fail on an annotation whose name is imported only for type checkers.
signature = partial(inspect.signature, annotation_format=Format.FORWARDREF)
