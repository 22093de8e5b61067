//! Every page loads nothing, logs nothing and fits the screen, even with a stranger's names.

use serde_json::{Value, json};

use super::chromium::Chromium;
use super::driver::{Browser, url_of};
use crate::reports::sample::{self, Set, files};
use crate::support::Scratch;

const OPEN_ALL: &str = "document.querySelectorAll('details').forEach(each => each.open = true)";
const OVERFLOW_PX: &str =
    "document.documentElement.scrollWidth - document.documentElement.clientWidth";
const FOREIGN_ELEMENTS: &str =
    "document.querySelectorAll('#pwn, img, :not(body) > script, parsererror').length";
const LINKS: &str = "[...document.links].map(link => [link.pathname, link.hash.slice(1)])";

/// The least contrast, as WCAG defines it, of any text in a chart against the chart's card.
const CHART_CONTRAST: &str = "{
    const light = colour => {
        const [r, g, b] = colour.match(/\\d+/g).map(n => ((n / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const card = light(getComputedStyle(document.querySelector('figure')).backgroundColor);
    const inks = [...document.querySelectorAll('svg text')].map(t => light(getComputedStyle(t).fill));
    [card, Math.min(...inks.map(ink => Math.max(ink / card, card / ink)))]
}";

/// The size on the screen of a chart's text, which is 12 units of its view box.
const CHART_TEXT_PX: &str = "Math.min(...[...document.querySelectorAll('svg')]
    .map(svg => 12 * svg.getBoundingClientRect().width / svg.viewBox.baseVal.width))";

#[test]
#[ignore = "needs Chromium; .ci/full.d/browser runs it"]
fn in_a_browser_pages_are_quiet_offline_legible_and_keep_names_as_text() {
    let scratch = Scratch::new();
    sample::copy(&scratch, "plain");
    sample::altered(&scratch, "next", Set::make_next_version);
    sample::altered(&scratch, "hostile", Set::make_hostile);
    scratch.run(&["report", "hostile", "--no-pdf"]).exits(0);
    scratch.run(&["publish", "plain", "next", "hostile", "--out", "site"]).exits(0);
    let pages = ["plain", "hostile", "site", "site/sets"].map(|f| files(&scratch, f, ".html"));

    let mut chromium = Chromium::start();
    for (page, html) in pages.iter().flatten() {
        for (width, scheme) in [(360, "dark"), (1280, "light")] {
            let place = format!("{page} at {width} px, {scheme}");
            chromium.emulate(width, scheme);
            chromium.open(&url_of(&scratch.path(page)));
            chromium.evaluate(OPEN_ALL);
            assert_eq!(chromium.evaluate(OVERFLOW_PX), 0, "{place}");
            assert_eq!(chromium.evaluate(FOREIGN_ELEMENTS), 0, "{place}");
            if html.contains("<svg") {
                let [card, contrast]: [f64; 2] =
                    serde_json::from_value(chromium.evaluate(CHART_CONTRAST)).unwrap();
                assert_eq!(card < 0.5, scheme == "dark", "{place}");
                assert!(contrast >= 4.5, "{place}: a contrast of {contrast}");
                let text_px = chromium.evaluate(CHART_TEXT_PX).as_f64().unwrap();
                assert!(text_px >= 9.0, "{place}: text of {text_px} px");
            }
            for name in ["Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown"] {
                assert_eq!(chromium.events(name), [] as [&Value; 0], "{place}");
            }
            let requests = chromium.events("Network.requestWillBeSent").into_iter();
            let urls = requests.map(|request| request["request"]["url"].as_str().unwrap());
            let urls: Vec<&str> = urls.filter(|url| !url.starts_with("data:")).collect();
            assert!(urls.len() == 1 && urls[0].ends_with(page), "{place}: {urls:?}");
        }
        let links: Vec<(String, String)> =
            serde_json::from_value(chromium.evaluate(LINKS)).unwrap();
        for (path, id) in links {
            let target = std::fs::read(&path).unwrap_or_else(|_| panic!("{page} links to {path}"));
            let has_id = String::from_utf8_lossy(&target).contains(&format!(" id=\"{id}\""));
            assert!(id.is_empty() || has_id, "{page} links to {path}#{id}");
        }
    }

    chromium.open(&url_of(&scratch.path("hostile/report.html")));
    let shown = "['td', 'svg text', '.headline'].map(place => [...document.querySelectorAll(place)]
        .some(each => each.textContent.includes('=</text></svg><img')))";
    assert_eq!(chromium.evaluate(shown), json!([true, true, true]));

    for (figure, _) in files(&scratch, "hostile/figures", "throughput.svg") {
        chromium.open(&url_of(&scratch.path(&figure)));
        assert_eq!(chromium.evaluate("document.documentElement.tagName"), "svg", "{figure}");
        assert_eq!(chromium.evaluate(FOREIGN_ELEMENTS), 0, "{figure}");
    }
}
