"""The version of arcbias."""

__version__ = "0.3.0"
