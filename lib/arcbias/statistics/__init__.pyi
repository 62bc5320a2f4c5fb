from .correlations import Correlation as Correlation
from .correlations import correlate as correlate
from .intervals import findings as findings
from .parsers import score_differences as score_differences
from .parsers import sentence_noise as sentence_noise
from .resampling import holm as holm
from .slopes import Slope as Slope
from .slopes import slope_of as slope_of
