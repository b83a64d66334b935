"""The built-in kinds of study. Each module defines one `KIND`."""
