"""What a report says about the specimen and the people who measured it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Specimen:
    name: str = ""
    material: str = ""
    job: str = ""
    etchant: str = ""
    instrument: str = ""
    laboratory: str = ""
    operator: str = ""
    notes: str = ""


LABELS = {
    "name": "Specimen",
    "material": "Material",
    "job": "Job or order",
    "etchant": "Etchant",
    "instrument": "Instrument",
    "laboratory": "Laboratory",
    "operator": "Operator",
    "notes": "Notes",
}
