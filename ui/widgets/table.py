"""A read-only table of plain text."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from taptone.ui.widgets.basics import tooltip

ROW_HEIGHT = 26


class Table(QTableWidget):
    """The first column names the row; the others share the width that is left."""

    def __init__(self, headers: Sequence[str]) -> None:
        super().__init__()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.set_headers(headers)

    def set_headers(self, headers: Sequence[str]) -> None:
        self.setColumnCount(len(headers))
        self.setHorizontalHeaderLabels(list(headers))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        if len(headers) > 1:
            self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)

    def set_rows(self, rows: Sequence[Sequence[str]], tips: Sequence[Sequence[str]] | None = None) -> None:
        """Replace the contents. `tips` has the same shape as `rows`."""
        self.setRowCount(0)
        self.setRowCount(len(rows))
        for row_index, cells in enumerate(rows):
            for column_index, text in enumerate(cells):
                item = QTableWidgetItem(text)
                if tips is not None:
                    item.setToolTip(tooltip(tips[row_index][column_index]))
                self.setItem(row_index, column_index, item)
