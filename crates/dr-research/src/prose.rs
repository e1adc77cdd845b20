//! The lines of a Markdown file that are content.

/// Each line outside code fences and HTML comments, with its number from 1.
pub(crate) fn prose_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut closer = None;
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).filter(move |(_, line)| {
        let line = line.trim();
        let was_inside = closer.is_some();
        closer = match closer {
            Some("-->") if line.contains("-->") => None,
            Some(fence) if line.starts_with(fence) => None,
            None if line.starts_with("<!--") => Some("-->").filter(|end| !line.contains(end)),
            None => ["```", "~~~"]
                .into_iter()
                .find(|fence| line.starts_with(fence)),
            inside => inside,
        };
        !was_inside && closer.is_none() && !line.starts_with("<!--")
    })
}
