"""What a column is for, as far as its name says."""

import re

from brainkin.tables import cells as text
from brainkin.tables.table import Column, Table

# Each matches a whole name, without its letter case, spaces and underscores.
_NUMBERED = r"[-.]?(id|no|nr|num|number|code|name|label)?"
PERSON = re.compile(
    rf"(study)?(subject|subj|sub|patient|pat|pt|participant|person|individual|record|donor){_NUMBERED}"
    r"|rid|ptid|pid|mrn|eid|naccid|studyid|fsid-base|id|patno|u?subjid"
)
SAMPLE = re.compile(rf"(sample|specimen|aliquot){_NUMBERED}")
VISIT = re.compile(rf"(visit|session|wave|timepoint|(redcap)?event|occasion){_NUMBERED}|viscode2?|naccvnum")
TIME = re.compile(r"(visit|exam|scan|sample)?(date|time|day|week|month|year)s?")
SITE = re.compile(rf"(site|cent(re|er)|hospital|clinic|cohort|study){_NUMBERED}|redcapdataaccessgroup")
EVENT = re.compile(r"redcapeventname|eventname")
FORM = re.compile(r"(redcap)?repeat(instrument|instance)")
ASSAY = re.compile(
    rf"(assay|analyte|test|(bio)?marker|variable|param(eter)?|protein|gene|target|measure|metabolite){_NUMBERED}|lbtest(cd)?"
)
VALUE = re.compile(
    r"npx|(test)?(value|result)|conc(entration)?|level|measurement|rfu|intensity|abundance|lbstresn|aval"
)

# Each matches whole words within a name.
NOT_MEASUREMENTS = {
    "which defines the diagnosis": (
        r"cdr(sb|sob|sum|glob|global)?|cdglobal|cdsob|dx(bl|change|curren|sum)?|diagnos\w*|dementi\w*|^dem$|demented"
        r"|naccudsd|etiology|icd ?\d*|(^|disease |fast |gds )stage"
    ),
    "which follows from the diagnosis": (
        r"onset|(^|disease |illness |symptom )duration|caregiver|carer|donepezil|memantine|rivastigmine|galantamine"
        r"|a?chei|medications?|meds|converte[dr]|conversion|agedem|(^|at |of )death|died|dead|^survival( time)?$"
        r"|censor\w*|follow ?up|(rfs|pfs|os|fu|p)time|^time$|time to|pstat"
    ),
    "which keeps the study's books": (
        r"complete$|timestamp|stamp|(exam|visit|scan|birth)?date|dxyr|redcap|^(mr )?delay$|batch|plate|^well( id)?$"
        r"|barcode|qc|rater|examiner|operator|consent\w*|comments?|notes?|version|unnamed|simulated|hidden row"
        r"|colprot|origprot|imageuid|fsversion|(years?|months?) bl|^months?$"
    ),
}


def is_for(purpose: re.Pattern, name: str) -> bool:
    return bool(purpose.fullmatch(text.canonical(name)))


def columns_for(table: Table, *purposes: re.Pattern) -> list[Column]:
    """Those for the first purpose come first."""
    return [column for purpose in purposes for column in table.columns if is_for(purpose, column.name)]


def why_no_measurement(name: str) -> str:
    """Or "" if its name does not say so.

    >>> [why_no_measurement(name)[:12] for name in ("CDRGlobal", "csf_complete", "Platelets", "DDX3")]
    ['which define', 'which keeps ', '', '']
    """
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
    if any(is_for(purpose, name) for purpose in (PERSON, SAMPLE, VISIT, FORM)):
        return "which names a person, a sample or a visit"
    return next((why for why, pattern in NOT_MEASUREMENTS.items() if re.search(rf"\b({pattern})\b", words)), "")
