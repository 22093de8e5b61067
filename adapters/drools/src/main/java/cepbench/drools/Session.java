package cepbench.drools;

import cepbench.kit.Clock;
import cepbench.kit.Engine;
import cepbench.kit.Event;
import java.util.concurrent.TimeUnit;
import org.kie.api.runtime.KieSession;
import org.kie.api.runtime.rule.FactHandle;
import org.kie.api.time.SessionPseudoClock;

/** One Drools session, on the caller's thread and with the events' time on its pseudo clock. */
abstract class Session implements Engine {
    protected final Clock clock;
    protected KieSession session;

    private RuleBase rules;
    private SessionPseudoClock pseudoClock;
    private boolean hasTime;

    Session(Clock clock) {
        this.clock = clock;
    }

    /** The rules pass their results to the global {@code results}. */
    void open(RuleBase compiled, Object results) {
        rules = compiled;
        session = rules.newSession();
        session.setGlobal("results", results);
        pseudoClock = session.getSessionClock();
    }

    /** Gives the rules an event, and lets them fire. */
    FactHandle send(Event event, boolean followsTime) {
        if (followsTime) {
            moveClock(clock.atEvent(event.timeNs()));
        }
        FactHandle fact = session.insert(rules.newFact(event.stream(), event.row()));
        session.fireAllRules();
        return fact;
    }

    @Override
    public void advance(long watermarkNs) {
        if (hasTime && clock.isNeeded()) {
            moveClock(clock.atWatermark(watermarkNs));
        }
    }

    @Override
    public void finish() {
        advance(Long.MAX_VALUE);
    }

    @Override
    public void close() {
        session.dispose();
    }

    private void moveClock(long ms) {
        long step = ms - pseudoClock.getCurrentTime();
        if (step > 0 || !hasTime) {
            hasTime = true;
            pseudoClock.advanceTime(step, TimeUnit.MILLISECONDS);
            session.fireAllRules();
        }
    }
}
