"""What a column is for, as far as its name says."""

import re

from brainkin.tables import cells as text
from brainkin.tables.table import Column, Table

# Each matches a whole name, without its letter case, spaces and underscores.
_NUMBERED = r"[-.]?(id|no\.?|nr|num|number|code|name|label|#)?"
PERSON = re.compile(
    rf"(study|src|unique)?(subject|subj|sub|patient|pat|pt|participant|person|individual|record|donor){_NUMBERED}"
    r"|(r|pt|p|e|nacc|study|oasis|proj|u?subj)?id|mrn|fsid-base|patno"
)
SAMPLE = re.compile(rf"(sample|specimen|aliquot){_NUMBERED}")
VISIT = re.compile(rf"(visit|session|wave|timepoint|(redcap|clinical)?event|occasion){_NUMBERED}|viscode2?|naccvnum")
TIME = re.compile(r"(visit|exam|scan|sample|collection)?(date|time|day|week|month|year)s?")
SITE = re.compile(rf"(site|cent(re|er)|hospital|clinic|cohort|study){_NUMBERED}|redcapdataaccessgroup|naccadc")
EVENT = re.compile(r"redcapeventname|eventname")
FORM = re.compile(r"(redcap)?repeat(instrument|instance)")
ASSAY = re.compile(
    rf"(assay|analyte|test|(bio)?marker|variable|param(eter)?|protein|gene|target|measure|metabolite){_NUMBERED}"
    r"|lbtest(cd)?|seqid|genesymbol"
)
# The likelier come first.
VALUES = [
    re.compile(rf"({names})(\(.*\))?")
    for names in (
        r"npx|npq|calc\.?conc(entration)?\.?(mean)?|(test)?(value|result)|lbstresn|aval",
        r"(mean)?conc(entration)?\.?|level|measurement|rfu|intensity|abundance",
    )
]
REPLICATE = re.compile(rf"(rep|replicate|duplicate|well){_NUMBERED}")
UNIT = re.compile(r"units?|lbstresu")

# Each matches whole words within a name.
NOT_MEASUREMENTS = {
    "which defines the diagnosis": (
        r"cdr(sb|sob|sum|tot|glob|global)?|cd(global|sob|memory|orient|judge|commun|home|care)|(cog|dcf)?dx(bl|ad|mci)?"
        r"|dx(change|curren|sum)|diagnos\w*|primdiag|dementi\w*|^dem$|demented|normcog|nacc(udsd|alz[dp]|etpr|idem)"
        r"|etiology|icd ?\d*|^stage$|(disease|fast|gds) stage"
    ),
    "which follows from the diagnosis": (
        r"^onset|(age|year|disease|symptom) (at |of )?onset|^duration$|(disease|illness|symptom) duration"
        r"|donepezil|aricept|memantine|rivastigmine|galantamine|a?chei|medications?|meds|nacc(admd|died)|converte[dr]"
        r"|conversion|agedem|^death( age| year)?$|(at|of|to) death|died|dead|^survival( time)?$|censor\w*|follow ?up"
        r"|(rfs|pfs|os|fu|p)time|^time$|time to event|pstat|caregiver|carer"
    ),
    "which keeps the study's books": (
        r"(?<!to )complete$|timestamp|stamp|(exam|visit|scan|birth)?date|dxyr|visit(yr|mo|day)|redcap|^(mr )?delay$"
        r"|(batch|plate|^well)( id| no| number)?$|barcode|qc|rater|examiner|operator|consent\w*|comments?|notes?"
        r"|version|formver|unnamed|simulated|hidden row|colprot|origprot|imageuid|fsversion|(years?|months?) bl"
        r"|^months?$"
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
    if any(is_for(purpose, name) for purpose in (PERSON, SAMPLE, VISIT, FORM, SITE)):
        return "which names a person, a sample, a visit or a site"
    return next((why for why, pattern in NOT_MEASUREMENTS.items() if re.search(rf"\b({pattern})\b", words)), "")
