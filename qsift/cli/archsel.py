def archsel() -> None:
    raise NotImplementedError
