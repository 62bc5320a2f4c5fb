"""The version of arcbias."""

__version__ = "0.2.0"
