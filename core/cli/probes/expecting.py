"""How a probe says that a part ran but gave the wrong result."""


class WrongResult(Exception):
    pass


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise WrongResult(otherwise)
