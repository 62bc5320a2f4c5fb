from .parser import Predictor as Predictor
from .parser import Size as Size
from .spanning import best_tree as best_tree
