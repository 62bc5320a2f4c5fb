"""Dependency trees as text, SVG and LaTeX. All three are drawn from the same panels."""
