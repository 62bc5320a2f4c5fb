"""The functions of `import arcbias`. The command line is a client of them."""
