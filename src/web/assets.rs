//! The pages, built into the binary.

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("assets/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "index.html",
    "icon.svg",
    "styles/theme.css",
    "styles/frame.css",
    "styles/widgets.css",
    "styles/pages.css",
    "styles/charts.css",
    "main.js",
    "lib/api.js",
    "lib/controls.js",
    "lib/dom.js",
    "lib/format.js",
    "lib/icons.js",
    "lib/input.js",
    "lib/widgets.js",
    "pages/activity.js",
    "pages/backlog.js",
    "pages/health.js",
    "pages/insights.js",
    "pages/priority.js",
    "pages/rules.js",
    "pages/senders.js",
    "pages/settings.js",
    "pages/sign-in.js",
    "pages/waiting.js",
    "parts/clause-editor.js",
    "parts/explanation.js",
    "parts/folder-map.js",
    "parts/frame.js",
    "parts/moves.js",
    "parts/pager.js",
    "parts/switches.js",
    "parts/record.js",
    "parts/suggestions.js",
    "parts/sweep.js",
    "parts/trend-chart.js",
];

pub fn get(name: &str) -> Option<Response> {
    let name = if name.is_empty() { "index.html" } else { name };
    let (_, text) = FILES.iter().find(|(known, _)| *known == name)?;
    let media_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    };
    Some(([(CONTENT_TYPE, media_type)], *text).into_response())
}
