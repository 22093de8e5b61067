//! What a test can do with either browser.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

pub const PHONE_WIDTH: u32 = 390;

pub trait Browser {
    /// Returns once the page has loaded.
    fn open(&mut self, url: &str);

    fn evaluate(&mut self, expression: &str) -> Value;

    /// Moves the pointer to a place in the window, and perhaps clicks there.
    fn point(&mut self, x: i64, y: i64, clicks: bool);

    /// The window as a PNG file, in base 64.
    fn picture(&mut self) -> String;

    /// Scrolls to the first element that the selector finds, and points at its middle.
    fn point_at(&mut self, selector: &str, clicks: bool) {
        let middle = self.evaluate(&format!(
            "(element => {{
                element.scrollIntoView({{ block: 'center', inline: 'center' }});
                const box = element.getClientRects()[0];
                return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
            }})(document.querySelector({}))",
            json!(selector)
        ));
        self.point(middle[0].as_i64().unwrap(), middle[1].as_i64().unwrap(), clicks);
    }

    fn click(&mut self, selector: &str) {
        self.point_at(selector, true);
    }

    fn wait_for(&mut self, condition: &str) {
        for _ in 0..300 {
            sleep(Duration::from_millis(100));
            if self.evaluate(condition) == true {
                return;
            }
        }
        panic!("this never came true: {condition}");
    }

    /// Keeps a picture in `target/tmp/screenshots`, for a person to look at.
    fn screenshot(&mut self, name: &str) {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{name}.png")), STANDARD.decode(self.picture()).unwrap())
            .unwrap();
    }
}

pub fn url_of(file: &Path) -> String {
    format!("file://{}", file.display())
}
