"""A Snakemake logger plugin, which tells `brainkin run` how a run is going: one JSON object a line, through a pipe."""

import json
import os
from dataclasses import dataclass, field
from logging import ERROR, LogRecord
from typing import Any, Optional

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    # Snakemake's parser does not know the newer spelling of this type.
    pipe: Optional[int] = field(default=None, metadata={"help": "The file descriptor to write to", "required": True})  # noqa: UP045


class LogHandler(LogHandlerBase):
    writes_to_stream = writes_to_file = needs_rulegraph = False
    has_filter = has_formatter = True

    def __post_init__(self) -> None:
        self._pipe = os.fdopen(vars(self.settings)["pipe"], "w", buffering=1, encoding="utf-8")
        self._rules: dict[int, str] = {}  # by job

    def emit(self, record: LogRecord) -> None:
        if event := self._event(vars(record)):
            print(json.dumps(event), file=self._pipe)

    def _event(self, fields: dict[str, Any]) -> dict[str, Any] | None:
        match fields.get("event"):
            case LogEvent.RUN_INFO:
                return {"planned": fields["stats"]}
            case LogEvent.JOB_INFO:
                self._rules[fields["jobid"]] = fields["rule_name"]
                return {"started": fields["rule_name"]}
            case LogEvent.JOB_FINISHED:
                return {"finished": self._rules.get(fields["job_id"], "")}
        return {"error": fields["message"]} if fields["levelno"] >= ERROR else None
