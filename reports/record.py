"""What a results folder says about its study: the contents of `study.json`."""

from typing import Any, Literal

from pydantic import BaseModel

from emolife.reports.published import PublishedTable


class PartitionRecord(BaseModel):
    speakers: int
    recordings: int
    minutes: float
    digest: str  # of its files and labels


class ExperienceRecord(BaseModel):
    name: str
    learned: bool  # false for one that is only scored
    chooses_on: str  # dev, or holdout
    reports_on: str  # test, or dev where there are no test labels; optimistic if it chooses too
    partitions: dict[str, PartitionRecord]
    targets: list[str]
    notes: list[str] = []


class StrategyRecord(BaseModel):
    label: str  # the `strategy` column of the scores
    name: str  # the method: `isolated`, `ewc`, ...
    schedule: Literal["isolated", "sequential", "joint"]
    baseline: bool  # true where no plugin acts: `isolated`, `sequential` and `joint` themselves
    settings: dict[str, dict[str, Any]]  # per value of the `setting` column, its swept options


class OverlapRecord(BaseModel):
    """The stages whose importances make one pair of Venn diagrams (thesis Fig. 4.14)."""

    strategy: str
    setting: str
    input: str
    model: str
    order: list[str]  # the diagrams are of its first two experiences
    seed: int
    targets: list[str]  # of this network
    first_only: str
    second_only: str
    second_after_first_without: str
    second_after_first_with: str


class FailureRecord(BaseModel):
    stage: str
    description: str  # "fit EN after DE, ewc (strength=100), seed 0"
    error: str
    skipped: int  # later stages that needed it


class StudyRecord(BaseModel):
    title: str
    note: str  # what a reader must know about the data, such as that it is synthetic
    experiences: list[ExperienceRecord]
    orders: list[list[str]]
    targets: dict[str, str]  # each target's headline metric: ccc for numbers, uar for classes
    inputs: list[str]
    models: list[str]
    strategies: list[StrategyRecord]
    seeds: list[int]
    folds: int  # 1 without cross-validation
    compare: list[tuple[str, str]] = []  # pairs of strategies whose difference is asked for
    published: list[PublishedTable] = []
    post_processed: bool = False
    calibrated: list[str] = []  # the models that fit weights on dev, as late fusion does
    overlaps: list[OverlapRecord]
    failures: list[FailureRecord]
    settings: dict[str, Any]  # the study file, with its preset merged in
    versions: dict[str, str]
