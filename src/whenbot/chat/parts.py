"""Builds the parts of chat, and joins each wording and each kind of question to the one that answers it."""

import re
from collections.abc import Mapping

from whenbot.chat import dashboard, exchange, flows, forms, home, keeping, preferences, reports, routines, tasks, usage
from whenbot.chat.administration import AdminCommands
from whenbot.chat.answering import Answering
from whenbot.chat.commands import Answerer, Commands
from whenbot.chat.corrections import Corrections
from whenbot.chat.reminders import Reminders
from whenbot.chat.scheduling import Scheduling
from whenbot.chat.suggestions import Suggestions
from whenbot.chat.talking import Talking
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.schedules import saved_flows
from whenbot.schedules.finding import Finder
from whenbot.schedules.keeping import Keeping
from whenbot.schedules.operations import Operations
from whenbot.schedules.passes import Passes
from whenbot.schedules.sheets import Editor
from whenbot.schedules.switching import Switching
from whenbot.schedules.tasks import Tasks
from whenbot.store.database import Database


class Parts:
    def __init__(
        self, database: Database, settings: Settings, adapters: Mapping[str, Adapter], operations: Operations
    ) -> None:
        self.operations, views = operations, operations.views
        switching = Switching(database, settings, operations)
        scheduling = Scheduling(database, adapters, operations, switching)
        self.corrections = Corrections(database, scheduling)
        self.home = home.Home(database, views)
        self.reminders = Reminders(database, views, scheduling)
        self.suggestions = Suggestions(settings, Finder(database, adapters, views))
        self.flows = flows.FlowCommands(saved_flows.SavedFlows(database, operations), scheduling)
        self.tasks = tasks.TaskCommands(Tasks(database, views), scheduling)
        self.forms = forms.Forms(Editor(database, settings, adapters, operations))
        self.admin = AdminCommands(database, operations, scheduling)
        for_routines = routines.RoutineCommands(switching)
        for_files = exchange.ExchangeCommands(database, adapters, operations)
        words: dict[re.Pattern[str], Answerer] = {
            dashboard.WORDS: dashboard.DashboardCommand(Passes(database, settings, adapters)).answer,
            exchange.WORDS: for_files.answer,
            flows.WORDS: self.flows.answer,
            forms.WORDS: self.forms.answer,
            home.WORDS: self.home.answer,
            preferences.WORDS: preferences.Preferences(database).answer,
            tasks.WORDS: self.tasks.answer,
            routines.WORDS: for_routines.answer,
            reports.WORDS: reports.ReportCommand(database, views).answer,
            keeping.WORDS: keeping.KeepingCommands(Keeping(database, settings, operations)).answer,
            **self.admin.words,
            usage.WORDS: usage.answer,
        }
        questions = {
            exchange.SUBJECT: for_files.confirm,
            saved_flows.SUBJECT: self.flows.confirm,
            routines.FREE_MEMORY: for_routines.free_memory,
            **self.admin.questions,
        }
        self.commands = Commands(database, operations, scheduling, self.forms, words, self.admin.listed_everything)
        self.talking = Talking(database, settings, self.commands, self.corrections)
        self.answering = Answering(database, operations, scheduling, questions)
