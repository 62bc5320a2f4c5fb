from .page import Figure as Figure
from .page import Missing as Missing
from .page import Page as Page
from .page import Points as Points
from .page import Section as Section
from .page import Table as Table
