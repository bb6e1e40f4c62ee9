"""What a teacher does on the page."""

from playwright.sync_api import expect

from testkit.daemon import wait_for

expect.set_options(timeout=30_000)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def choose(page, button, files):
    """`files` is `{name: content}`, or a path."""
    if isinstance(files, dict):
        encoded = {name: each.encode() if isinstance(each, str) else each for name, each in files.items()}
        files = [{"name": name, "mimeType": "", "buffer": content} for name, content in encoded.items()]
    with page.expect_file_chooser() as dialog:
        press(page, button)
    dialog.value.set_files(files)


def paste(page, text):
    page.get_by_label("Or paste a text").fill(text)
    press(page, "Check this text")
    page.locator(".wm-document").wait_for()


def check_quote(page, quote, source):
    page.get_by_label("The quote").fill(quote)
    page.get_by_label("Its source").fill(source)
    press(page, "Check the quote")


def finished(page):
    """The table's rows once every file is done, as lists of cells."""
    expect(page.get_by_role("button", name="Save CSV")).to_be_enabled()
    return [
        [cell.strip() for cell in row]
        for row in page.locator("tbody tr").evaluate_all(
            "rows => rows.map(row => [row.querySelector('a'), row.cells[1], row.cells[2]].map(c => c.textContent))"
        )
    ]


def saved(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path().read_text(encoding="utf-8-sig")


def drop(page, target, *paths):
    """Drags files from the desktop onto an element."""
    target.scroll_into_view_if_needed()
    box, mouse = target.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        mouse.send(
            "Input.dispatchDragEvent", {"type": step, "x": box["x"] + 5, "y": box["y"] + 5, "data": data}
        )


def ignore(page, text):
    page.locator(".ignore").evaluate("box => box.open = true")
    page.get_by_label("Text to ignore").fill(text)


def come_back(page):
    """As when she has been in another window."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def outcomes(page):
    return page.locator("tbody .outcome")


def kept(page):
    """Waits until the page would let her leave without asking."""
    asks = "() => !dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    wait_for(lambda: not page.evaluate(asks))


def open_page(page, url):
    page.goto(url)
    page.get_by_text("What can be checked").wait_for()
    return page
