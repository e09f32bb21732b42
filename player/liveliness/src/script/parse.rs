//! From lines to a [`File`]. A faulty line is reported and left out.

use pml_schema::{Diagnostic, Name, Source, Span};

use super::OutputState;
use super::lex::{self, Line, Result};
use super::syntax::{Body, Entry, File, Kind, Numbers, Pool, Ref, Script, Step, Track, Verb};

const SPEEDS: std::ops::RangeInclusive<f64> = 0.01..=100.0;

pub(super) fn parse(source: &Source) -> (File, Vec<Diagnostic>) {
    let mut parser = Parser { source, file: File::default(), open: None, faults: Vec::new(), earlier_faults: 0 };
    for mut line in lex::lines(source) {
        let outcome = parser.statement(&mut line).and_then(|()| line.end());
        parser.faults.extend(outcome.err());
        if parser.faults.len() > pml_schema::limits::DIAGNOSTICS {
            break;
        }
    }
    parser.close(None);
    (parser.file, parser.faults)
}

struct Parser<'a> {
    source: &'a Source,
    file: File,
    open: Option<Block>,
    faults: Vec<Diagnostic>,
    /// How many there were before the open block.
    earlier_faults: usize,
}

enum Block {
    Sequence(Name, Vec<Step<Ref>>),
    Parallel(Name, Vec<(Span, Track<Ref>)>),
    Script(Script<Ref>),
}

impl Block {
    fn keyword(&self) -> &'static str {
        match self {
            Block::Sequence(..) => "SEQUENCE",
            Block::Parallel(..) => "PARALLEL",
            Block::Script(_) => "SCRIPT",
        }
    }
}

impl Parser<'_> {
    fn statement(&mut self, line: &mut Line) -> Result<()> {
        let at = line.at();
        if line.eat("END") {
            let keyword = self.open.as_ref().map(Block::keyword);
            let keyword = keyword.ok_or_else(|| line.fault(at, "there is no block here to end"))?;
            self.close(Some(keyword));
            return line.expect(keyword);
        }
        let is_declaration = matches!(line.peek(0), "SEQUENCE" | "PARALLEL" | "SCRIPT" | "POOL");
        if is_declaration || matches!(line.peek(1), "LASTS" | "CANNOT") {
            self.close(None);
            return self.declaration(line);
        }
        match &mut self.open {
            Some(Block::Sequence(_, steps) | Block::Script(Script { steps, .. })) => step(line, steps),
            Some(Block::Parallel(_, tracks)) => track_line(line, tracks),
            None if !lex::is_keyword(&line.peek(0).to_uppercase()) && !matches!(line.peek(1), "" | "THEN") => {
                line.name()?;
                Err(line.expected("`LASTS` or `CANNOT`"))
            }
            None => Err(line.expected("an element, a rule, `SEQUENCE`, `PARALLEL`, `SCRIPT` or `POOL`")),
        }
    }

    /// A block opens even if its first line is faulty, so that its other lines are not blamed as well.
    fn declaration(&mut self, line: &mut Line) -> Result<()> {
        self.earlier_faults = self.faults.len();
        if let keyword @ ("SEQUENCE" | "PARALLEL") = line.peek(0) {
            line.expect(keyword)?;
            let outcome = line.name();
            let name = outcome.clone().unwrap_or_else(|_| Name { text: String::new(), at: line.at() });
            let is_sequence = keyword == "SEQUENCE";
            self.open =
                Some(if is_sequence { Block::Sequence(name, Vec::new()) } else { Block::Parallel(name, Vec::new()) });
            return outcome.map(drop);
        }
        if line.eat("POOL") {
            return self.pool(line);
        }
        if line.eat("SCRIPT") {
            let (at, number) = (line.at(), line.integer());
            if !line.eat("CANNOT") {
                self.open = Some(Block::Script(Script { number: number.clone().unwrap_or(0), at, steps: Vec::new() }));
                return number.map(drop);
            }
            let number = number?;
            line.expect("BE FOLLOWED BY")?;
            self.file.script_rules.push((Numbers { range: number..=number, at }, line.list(numbers)?));
            return Ok(());
        }
        let name = line.name()?;
        if line.eat("LASTS") {
            let (at, lasts_ms) = (line.at(), line.milliseconds()?);
            self.file.animations.push((name, Body::Element(lasts_ms)));
            return if lasts_ms > 0 { Ok(()) } else { Err(line.fault(at, "an animation cannot last 0 MSECS")) };
        }
        line.expect("CANNOT BE FOLLOWED BY")?;
        self.file.rules.push((name, line.list(Line::name)?));
        Ok(())
    }

    fn pool(&mut self, line: &mut Line) -> Result<()> {
        let id = pool_id(line)?;
        line.expect("OF")?;
        let is_empty = if line.eat("SCRIPTS") {
            let state = [OutputState::Nca, OutputState::Cf].into_iter().find(|state| state.as_str() == id.text);
            let state = state.ok_or_else(|| line.fault(id.at, "a pool of scripts is called `NCA` or `CF`"))?;
            self.file.script_pools.push_mut((state, id.at, line.list(numbers)?)).2.is_empty()
        } else {
            let kind = Kind::ALL.into_iter().find(|kind| line.eat(kind.keyword()));
            let kind =
                kind.ok_or_else(|| line.expected("ANIMATIONS, SOUNDS, CAMERAS, LOCATIONS, OBJECTS or SCRIPTS"))?;
            let members = line.list(Line::name)?;
            self.file.pools.push_mut(Pool { id: id.clone(), kind, members }).members.is_empty()
        };
        if is_empty { Err(line.fault(id.at, format!("pool `{id}` is empty"))) } else { Ok(()) }
    }

    /// Only a script may go without its `END`.
    fn close(&mut self, end: Option<&str>) {
        let Some(block) = self.open.take() else { return };
        // A block may be empty only because its lines were faulty.
        let is_sound = self.faults.len() == self.earlier_faults;
        let mut fault = |at: Span, message: String| self.faults.push(Diagnostic::error(self.source, at, message));
        if let (Block::Sequence(name, _) | Block::Parallel(name, _), None) = (&block, end) {
            fault(name.at, format!("`{name}` has no `END {}`", block.keyword()));
        }
        match block {
            Block::Sequence(name, steps) => self.file.animations.push((name, Body::Sequence(steps))),
            Block::Parallel(name, mut tracks) => {
                if tracks.is_empty() && is_sound {
                    fault(name.at, format!("`{name}` has no track"));
                }
                for (at, _) in tracks.iter().filter(|(_, track)| track.entries.is_empty() && is_sound) {
                    fault(*at, "this track has no `ANIMATION`".into());
                }
                tracks.iter_mut().for_each(|(_, track)| track.entries.sort_by_key(|entry| entry.after_ms));
                self.file.animations.push((name, Body::Parallel(tracks.into_iter().map(|it| it.1).collect())));
            }
            Block::Script(script) => {
                if script.steps.is_empty() && is_sound {
                    fault(script.at, format!("SCRIPT {} has no step", script.number));
                }
                self.file.scripts.push(script);
            }
        }
    }
}

fn step(line: &mut Line, steps: &mut Vec<Step<Ref>>) -> Result<()> {
    if !line.eat("WAIT") {
        steps.push(command(line)?);
        if !line.eat("THEN") {
            return Ok(());
        }
        line.expect("WAIT")?;
    }
    steps.push(Step::Wait(line.milliseconds()?));
    Ok(())
}

fn command(line: &mut Line) -> Result<Step<Ref>> {
    let (words, verb) = match (line.peek(0), line.peek(1), line.peek(2)) {
        ("PLAY", "SOUND", _) => ("PLAY SOUND", Some(Verb::PlaySound)),
        ("PLAY", "ANIMATION", _) => ("PLAY ANIMATION", None),
        ("PLAY", ..) => return line.expect("PLAY").and_then(|()| Err(line.expected("`ANIMATION` or `SOUND`"))),
        ("GO", ..) => ("GO TO", Some(Verb::GoTo)),
        ("SET", ..) => ("SET CAMERA", Some(Verb::SetCamera)),
        ("TURN", _, "CAMERA") => ("TURN TO CAMERA", Some(Verb::TurnToCamera)),
        ("TURN", ..) => ("TURN TO", Some(Verb::TurnTo)),
        ("PICK", ..) => ("PICK UP", Some(Verb::PickUp)),
        ("DROP", ..) => ("DROP", Some(Verb::Drop)),
        (first, second, _)
            if lex::is_keyword(first) || (lex::is_keyword(&first.to_uppercase()) && !matches!(second, "" | "THEN")) =>
        {
            return Err(line.expected("a step"));
        }
        _ => return Ok(Step::Play(Ref { name: line.name()?, is_pool: false })),
    };
    line.expect(words)?;
    let target = reference(line)?;
    Ok(match verb {
        Some(verb) => Step::Do(verb, target),
        None => Step::Play(target),
    })
}

fn track_line(line: &mut Line, tracks: &mut Vec<(Span, Track<Ref>)>) -> Result<()> {
    let at = line.at();
    if line.eat("TRACK") {
        tracks.push((at, Track { priority: 0, entries: Vec::new() }));
        line.expect("WITH PRIORITY")?;
        let (at, number) = (line.at(), line.integer()?);
        let priority = u8::try_from(number).ok().filter(|priority| (1..=8).contains(priority));
        let priority = priority.ok_or_else(|| line.fault(at, format!("priority {number} is not from 1 to 8")))?;
        if tracks.iter().any(|(_, track)| track.priority == priority) {
            return Err(line.fault(at, format!("priority {priority} is used twice in this block")));
        }
        tracks.last_mut().into_iter().for_each(|(_, track)| track.priority = priority);
        return Ok(());
    }
    let Some((_, track)) = tracks.last_mut() else { return Err(line.expected("`TRACK WITH PRIORITY`")) };
    if !line.eat("ANIMATION") {
        return Err(line.expected("`ANIMATION`, `TRACK` or `END PARALLEL`"));
    }
    let animation = reference(line)?;
    line.expect("AFTER")?;
    let mut entry = Entry { animation, after_ms: line.milliseconds()?, percent: 100.0, speed: 1.0 };
    if line.eat("PLAYS") {
        let at = line.at();
        entry.percent = line.number()?;
        if entry.percent <= 0.0 || entry.percent > 100.0 {
            return Err(line.fault(at, "a percentage is above 0 and at most 100"));
        }
        line.expect("PERCENT")?;
    }
    if line.eat("AT") {
        line.expect("SPEEDRATE")?;
        let at = line.at();
        entry.speed = line.number()?;
        if !SPEEDS.contains(&entry.speed) {
            return Err(line.fault(at, format!("a speed is from {} to {}", SPEEDS.start(), SPEEDS.end())));
        }
    }
    track.entries.push(entry);
    Ok(())
}

fn reference(line: &mut Line) -> Result<Ref> {
    if !line.eat("FROM") {
        return Ok(Ref { name: line.name()?, is_pool: false });
    }
    line.expect("POOL")?;
    Ok(Ref { name: pool_id(line)?, is_pool: true })
}

fn pool_id(line: &mut Line) -> Result<Name> {
    let at = line.at();
    match line.peek(0).starts_with(|it: char| it.is_ascii_digit()) {
        true => Ok(Name { text: line.integer()?.to_string(), at }),
        false => line.name(),
    }
}

fn numbers(line: &mut Line) -> Result<Numbers> {
    let (at, first) = (line.at(), line.integer()?);
    // Word processors make the hyphen a dash.
    let last = if line.eat("-") || line.eat("\u{2013}") { line.integer()? } else { first };
    if first > last {
        return Err(line.fault(at, format!("the span {first}-{last} runs backward")));
    }
    Ok(Numbers { range: first..=last, at })
}
