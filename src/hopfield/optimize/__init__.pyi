from .problem import Problem as Problem
from .problem import Search as Search
from .quadratic import Qubo as Qubo
from .reading import read as read
from .solution import Solution as Solution
from .solving import solve as solve
