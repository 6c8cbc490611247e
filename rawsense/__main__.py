"""`python -m rawsense`."""

from rawsense.entry.cli import main

if __name__ == "__main__":
    main()
