use dr_roadmap::{Defaults, Mode};

use crate::check;

#[test]
fn defaults_come_from_their_own_sections() {
    let cases = [
        (
            "## Execution Mode\nDefault mode: parallel\n## Permission Mode\nDefault: auto",
            "Some(Parallel) Some(Auto)",
        ),
        (
            "# EXECUTION MODE\r\n* **Default mode:** `Parallel-Auto-Improve` (fast)\r\n",
            "Some(ParallelAutoImprove) None",
        ),
        ("Permission mode\n===\nask", "None Some(Ask)"),
        ("## Execution Mode: parallel", "Some(Parallel) None"),
        (
            "## Execution Mode\nThe default is sequential.\n- parallel\n- parallel: five at once",
            "Some(Sequential) None",
        ),
        (
            "## Permission Mode\n```\nDefault: auto\n```\n<!-- Default: auto -->\nDefault timeout: 5m\n## Other\nDefault: auto",
            "None None",
        ),
        (
            "## Permission Mode\nDefault: auto or ask",
            "line 2: `auto or ask` is not a permission mode; use auto or ask",
        ),
        (
            "## Permission Mode\nDefault: auto\nDefault: ask",
            "lines 2 and 3 set different defaults; keep one of them",
        ),
    ];
    check(&cases, |text| match Defaults::parse(text) {
        Ok(defaults) => format!("{:?} {:?}", defaults.mode, defaults.permission),
        Err(error) => error.to_string(),
    });
}

#[test]
fn a_mode_has_one_name_everywhere() {
    for &mode in Mode::ALL {
        assert_eq!(mode.to_string().parse(), Ok(mode));
        assert_eq!(serde_json::to_value(mode).unwrap(), mode.as_str());
        assert_eq!(mode.is_parallel(), mode.as_str().starts_with("parallel"));
        assert_eq!(mode.auto_improves(), mode.as_str().ends_with("improve"));
    }
}
