"""The laptops' keys, which the office holds so that merging needs no passphrase."""

from dataclasses import dataclass, field

from core.errors import MineRiskError
from core.fieldwork import store
from core.study.backups import back_up
from core.study.keys import Key, propose_passphrase
from core.study.study import Study
from core.survey.sampling.assignment import laptop_name


@dataclass(frozen=True)
class Laptop:
    """Its packs, its working study, its backups and its returns all have this one key."""

    name: str
    passphrase: str = field(repr=False)
    key: Key


def all_laptops(study: Study) -> list[Laptop]:
    return [
        Laptop(r["name"], r["passphrase"], Key.from_hex(r["key"])) for r in store.laptops(study)
    ]


def enrol(study: Study, name: str) -> Laptop:
    """The laptop of this name, which is given a key if it has none."""
    if not (laptop := _find(study, name)):
        passphrase = propose_passphrase()
        laptop = Laptop(laptop_name(study, name), passphrase, Key.new(passphrase))
        with study.transaction():
            store.add_laptop(study, laptop.name, passphrase, laptop.key.hex())
            study.log("Added a laptop", laptop.name)
        # Were the study lost and recovered from a backup without this key, so were the returns.
        back_up(study, "after adding a laptop")
    return laptop


def look_up_passphrase(study: Study, name: str) -> str:
    if not (laptop := _find(study, name)):
        known = ", ".join(each.name for each in all_laptops(study)) or "none yet"
        raise MineRiskError(f"No pack has been made for {name}. The laptops are: {known}.")
    study.log("Looked up a laptop's passphrase", laptop.name)
    return laptop.passphrase


def _find(study: Study, name: str) -> Laptop | None:
    study.require_office()
    name = laptop_name(study, name)
    return next((laptop for laptop in all_laptops(study) if laptop.name == name), None)
