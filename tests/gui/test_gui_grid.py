import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tiepoint.app.gui.base.grid import Grid, Section
from tiepoint.app.gui.base.tables import Rows


@pytest.fixture
def make_grid(qtbot):
    def make(*counts, read=str):
        rows = Rows({"Number": read})
        rows.replace(range(sum(counts)))
        grid = Grid("Grid", rows, 128)
        grid.set_sections([Section(count, "Section", "image") for count in counts])
        grid.resize(420, 500)  # three columns
        qtbot.addWidget(grid)
        grid.show()
        return grid

    return make


def tile(grid, row):
    return grid.visualRect(grid.model().index(row, 0))


def test_every_tile_is_found_where_it_is_drawn(make_grid):
    grid = make_grid(1, 7, 3, 20)
    grid.verticalScrollBar().setValue(137)
    assert [grid.indexAt(tile(grid, row).center()).row() for row in range(31)] == list(range(31))


def test_a_section_starts_a_new_line_under_its_heading(make_grid):
    grid = make_grid(1, 4)
    assert tile(grid, 1).left() == tile(grid, 0).left()
    assert not grid.indexAt(tile(grid, 1).topLeft() + QPoint(5, -5)).isValid()
    assert not grid.indexAt(tile(grid, 0).center() + QPoint(tile(grid, 0).width(), 0)).isValid()


def test_arrow_keys_cross_headings_and_keep_their_column(make_grid):
    grid = make_grid(3, 4, 2)
    grid.setCurrentIndex(grid.model().index(2, 0))
    visited = []
    for key in ("Down", "Down", "Down", "Down", "Up", "Left", "Up", "End", "Home"):
        QTest.keyClick(grid, getattr(Qt.Key, f"Key_{key}"))
        visited.append(grid.currentIndex().row())
    assert visited == [5, 6, 7, 7, 6, 5, 2, 8, 0]


def test_shift_click_selects_in_reading_order(make_grid):
    grid = make_grid(3, 4)
    for row, keys in ((2, Qt.KeyboardModifier.NoModifier), (4, Qt.KeyboardModifier.ShiftModifier)):
        QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, keys, tile(grid, row).center())
    assert sorted(index.row() for index in grid.selectedIndexes()) == [2, 3, 4]


def test_only_the_tiles_on_screen_are_read(make_grid):
    read = set()
    grid = make_grid(40_000, 60_000, read=lambda row: read.add(row) or "")
    QTest.keyClick(grid, Qt.Key.Key_End)
    grid.grab()
    assert 99_999 in read
    assert len(read) < 40
