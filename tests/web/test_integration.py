"""With other people's programs: Firefox, nginx as an HTTPS proxy, and a feed parser."""

import socket
import ssl
import subprocess
from contextlib import contextmanager

import feedparser
import httpx
from playwright.sync_api import expect

from burstline.store import events
from tests.output.samples import FACTS, NOON, development, disaster, event, result
from tests.web.browsing import headlines, program, wake, watched_page
from tests.web.firefox import firefox
from tests.web.serving import TOKEN, serving

# The `location` block is the one in docs/api.md.
NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        location / {{
            proxy_pass {upstream};
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto $scheme;
        }}
    }}
}}
"""


@contextmanager
def https_proxy(upstream, folder):
    certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *certify.split(), *names.split()], cwd=folder, check=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX.format(port=port, upstream=upstream))
    with subprocess.Popen([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            yield f"https://127.0.0.1:{port}/"
        finally:
            nginx.kill()


def test_the_page_the_stream_and_the_feed_work_behind_an_https_proxy(browser, store, tmp_path):
    login = {"http_credentials": {"username": "desk", "password": TOKEN}, "ignore_https_errors": True}
    with serving(store, TOKEN) as direct, https_proxy(direct.base_url, tmp_path) as address:
        trusted = ssl.create_default_context(cafile=tmp_path / "cert.pem")
        patient = httpx.HTTPTransport(verify=trusted, retries=6)  # while nginx starts
        with httpx.Client(base_url=address, transport=patient, trust_env=False, timeout=30) as client:
            assert client.get("/").status_code == 401
            client.headers["Authorization"] = f"Bearer {TOKEN}"
            with client.stream("GET", "/api/stream") as response:  # a proxy that buffered would hold this
                assert "event: summary" in response.iter_lines()
            [entry] = feedparser.parse(client.get("/feed.atom").content).entries
        assert entry.link == f"{address}#/event/ferry"
        with watched_page(browser, **login) as page:
            page.goto(entry.link)
            expect(page.locator("#event h1")).to_have_text(event().headline)
            page.keyboard.press("Escape")
            events.write(store.db, disaster())
            wake(page)
            expect(headlines(page)).to_have_count(2)


def test_a_feed_parser_reads_the_feed_and_takes_posts_as_text(store, client):
    markup = "<script>alert(1)</script> Quake & “aftershock” 地震"
    events.write(store.db, disaster(headline=markup, detected_at=NOON))
    answer = client.get("/feed.atom")
    feed = feedparser.parse(answer.content, response_headers=dict(answer.headers))
    assert (feed.bozo, feed.version, feed.feed.title) == (False, "atom10", "Burstline events")
    ferry, quake = feed.entries
    assert (quake.title, quake.title_detail.type) == (markup, "text/plain")
    assert FACTS in quake.summary
    assert quake.published_parsed[:4] == (2024, 5, 1, 12)
    events.write(store.db, event(headline="Ferry refloated"))
    again = feedparser.parse(client.get("/feed.atom").content).entries[0]
    assert (again.id, again.title) == (ferry.id, "Ferry refloated")


def test_firefox_shows_a_report_and_a_dashboard(store, client, tmp_path):
    result([event(developments=[development()]), disaster()]).write(tmp_path / "report.html")
    with firefox(tmp_path / "profile") as tab:
        tab.goto((tmp_path / "report.html").as_uri() + "#/?show=map&zone=Asia/Tokyo")
        tab.wait_for('.dot[title^="Nicosia"]', then="found.click()")
        tab.wait_for("#count", "1 of 2 events, Nicosia")
        tab.wait_for("#reset", then="found.click()")
        tab.wait_for("#q", then="found.value = '“port elwin”'; found.dispatchEvent(new Event('input'))")
        tab.wait_for("#events .section", "only in their posts")
        tab.wait_for(".card a", "Ferry aground", then="found.focus(); found.click()")
        tab.wait_for(".moment", "First post 21:00")
        tab.wait_for(".developments p", development().headline, then="history.back()")
        tab.wait_for(
            "#overview:not([hidden]) .card a", then="console.assert(found === document.activeElement)"
        )

        tab.goto(str(client.base_url))
        tab.wait_for(".card", "Ferry aground")
        events.write(store.db, disaster(detected_at=NOON.replace(day=3)))
        tab.wait_for("body", then="dispatchEvent(new Event('online'))")
        tab.wait_for(".card .mark.new", "New")
        assert tab.errors == []
