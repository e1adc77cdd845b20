//! A whole program on this crate: it gives each prompt to an agent, all at once, and prints the replies.

use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser};
use dr_agent::{Access, AgentEvent, Answer, CallContext, Halt, Interrupt, Role, SystemClock};
use dr_cli::{AgentArgs, CommonArgs, Console, Exit, Failure, PermissionMode, Shell};

/// Put prompts to an agent
#[derive(Parser)]
#[command(name = "agent")]
struct Args {
    /// What to ask
    prompts: Vec<String>,
    /// Let the agent change files and run commands, each with your approval
    #[arg(long)]
    ask: bool,
    /// Say which runtimes are usable
    #[arg(long)]
    doctor: bool,
    /// Print a completion script
    #[arg(long)]
    completions: Option<Shell>,
    #[command(flatten)]
    common: CommonArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

fn main() -> ExitCode {
    let args = Args::parse();
    dr_cli::main(async |console, interrupt| {
        args.common.enter_folder()?;
        if let Some(shell) = args.completions {
            dr_cli::print_completions(shell, &mut Args::command(), &console);
            return Ok(Exit::Done);
        }
        if args.doctor {
            args.agent
                .diagnose()
                .await
                .iter()
                .for_each(|found| console.json(found));
            return Ok(Exit::Done);
        }
        let result = run(&args, &console, &interrupt).await;
        let exit = result
            .as_ref()
            .map_or_else(|failure| failure.exit, |exit| *exit);
        let summary = serde_json::json!({"exit": exit.code()});
        args.common.notify(&summary, &console, &interrupt).await;
        result
    })
}

async fn run(args: &Args, console: &Console, interrupt: &Interrupt) -> Result<Exit, Failure> {
    let clock = Arc::new(SystemClock::new());
    let mode = match args.ask {
        true => PermissionMode::Ask,
        false => PermissionMode::Auto,
    };
    let dispatcher = Arc::new(args.agent.dispatcher("logs", mode, clock, console).await?);
    let display = console.clone();
    let events = move |event: &AgentEvent| match event {
        AgentEvent::RateLimited { message, wait, .. } => {
            display.warning(format!(
                "waiting {}: {message}",
                dr_cli::show_duration(*wait)
            ));
        }
        AgentEvent::Spent(spend) => display.set_status(spend.usage),
        AgentEvent::Warning(warning) => display.warning(warning),
        _ => {}
    };
    let context = CallContext::new(interrupt.clone(), Arc::new(events));

    let mut calls = tokio::task::JoinSet::new();
    for prompt in &args.prompts {
        let mut call = dispatcher.prepare(Role::Generator, prompt, ".");
        if args.ask {
            call.access = Access::Folder;
        }
        let (dispatcher, context, console) = (dispatcher.clone(), context.clone(), console.clone());
        calls.spawn(async move {
            console.begin_activity(&call.prompt, "working");
            let answer = dispatcher.call(&call, &context).await;
            console.end_activity(&call.prompt);
            match &answer {
                Ok(Answer::Reply(reply)) => console.result(dr_text::one_line(&reply.text)),
                Ok(Answer::Failed(why)) => console.error(why),
                Ok(Answer::TimedOut) => console.error("timed out"),
                Err(_) => {}
            }
            answer
        });
    }
    let mut exit = Exit::Done;
    for answer in calls.join_all().await {
        match answer {
            Ok(Answer::Reply(_)) => {}
            Ok(_) => exit = Exit::FellShort,
            Err(halt @ Halt::Interrupted) => return Err(Failure::new(Exit::Interrupted, halt)),
            Err(halt) => return Err(Failure::stopped(halt)),
        }
    }
    Ok(exit)
}
