; Lemma for chang-roberts: the invariant on FIFO links. Each obligation asks for a counterexample,
; so unsat proves it, for every n >= 1.
;
; Written by `python -m checker prove`. Run it with `z3 FILE` or `cvc5 --incremental FILE`.
; Positions are 0 to n-1, with the largest id at 0, and link p is the one out of position p. A name
; that ends in .next is a value after the step.
;
(set-logic UFLIA)

; ---- The ring, the state, a step, and the rules as read from the handlers
(declare-fun n () Int) ; the number of processes
; p is a position in the ring
(define-fun process ((p Int)) Bool (and (<= 0 p) (< p n)))
(declare-fun id (Int) Int) ; the id of the process at position p
(declare-fun pos (Int) Int) ; the position of the process whose id is v
; the largest id, which is at position 0
(define-fun max_id () Int (id 0))
; some process has the id v
(define-fun is_id ((v Int)) Bool (and (process (pos v)) (= (id (pos v)) v)))
; the position before p
(define-fun before ((p Int)) Int (ite (= p 0) (- n 1) (- p 1)))
(declare-fun actor () Int) ; the position of the process that takes the step
; the actor's id
(define-fun me () Int (id actor))
; the link into the actor
(define-fun inlink () Int (before actor))
(declare-fun on_start () Bool) ; the step is a start, and not a delivery
(declare-fun x () Int) ; the id in the message that is delivered
(declare-fun x_elected () Bool) ; that message is an ELECTED
; ELECTION(x) arrives
(define-fun on_election () Bool (and (not on_start) (not x_elected)))
; ELECTED(x) arrives
(define-fun on_elected () Bool (and (not on_start) x_elected))
(declare-fun out_count () Int) ; how many messages the step sends
; the index of the step's last message
(define-fun last () Int (- out_count 1))
(declare-fun out_elected (Int) Bool) ; the step's message i, from 0, is an ELECTED
(declare-fun out_id (Int) Int) ; the id in the step's message i
(declare-fun participant (Int) Bool) ; p's participant flag
(declare-fun new_participant () Bool) ; the actor's new participant
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun new_has_leader () Bool) ; the actor's new has_leader
(declare-fun leader (Int) Int) ; the leader that p has recorded
(declare-fun new_leader () Int) ; the actor's new leader
(declare-fun sent (Int) Int) ; how many messages p has sent: the length of link p's log
(declare-fun delivered (Int) Int) ; how many messages link p has delivered
(declare-fun is_elected (Int Int) Bool) ; entry i of link p's log, from 0, is an ELECTED
(declare-fun value (Int Int) Int) ; the id in entry i of link p's log
; link p's log has an entry i
(define-fun logged ((p Int) (i Int)) Bool (and (<= 0 i) (< i (sent p))))
; that entry has not been delivered yet
(define-fun in_flight ((p Int) (i Int)) Bool (and (logged p i) (<= (delivered p) i)))
(declare-fun begun () Bool) ; ghost: some process has taken a step
(declare-fun has_heard (Int) Bool) ; ghost: p has received a message
(declare-fun last_heard (Int) Int) ; ghost: the id in the last message that p received
(declare-fun front () Int) ; ghost: the link that the champion was last put on
(declare-fun announced () Bool) ; ghost: the champion is an ELECTED
(declare-fun best () Int) ; ghost: the id in the champion
; the step's last message is the first of all, or is at least the champion
(define-fun takes_over () Bool
  (and (> out_count 0)
       (or (not begun)
           (ite (= (out_elected last) announced) (>= (out_id last) best) (out_elected last)))))
; a process starts, or gets a message that can come
(define-fun step () Bool
  (and (process actor)
       (or on_start
           (and (in_flight inlink (delivered inlink))
                (= x_elected (is_elected inlink (delivered inlink)))
                (= x (value inlink (delivered inlink)))))))
; the step follows the rule start
(define-fun rule.start () Bool
  (and on_start (not (participant actor)) (not (has_leader actor)) new_participant
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 1)
       (not (out_elected 0)) (= (out_id 0) me)))
; the step follows the rule forward
(define-fun rule.forward () Bool
  (and on_election (> x me) new_participant (= new_has_leader (has_leader actor))
       (= new_leader (leader actor)) (= out_count 1) (not (out_elected 0)) (= (out_id 0) x)))
; the step follows the rule replace
(define-fun rule.replace () Bool
  (and on_election (< x me) (not (participant actor)) new_participant
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 1)
       (not (out_elected 0)) (= (out_id 0) me)))
; the step follows the rule discard
(define-fun rule.discard () Bool
  (and on_election (< x me) (participant actor) (= new_participant (participant actor))
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 0)))
; the step follows the rule win
(define-fun rule.win () Bool
  (and on_election (= x me) (not new_participant) new_has_leader (= new_leader me) (= out_count 1)
       (out_elected 0) (= (out_id 0) me)))
; the step follows the rule relay
(define-fun rule.relay () Bool
  (and on_elected (distinct x me) (not new_participant) new_has_leader (= new_leader x)
       (= out_count 1) (out_elected 0) (= (out_id 0) x)))
; the step follows the rule finish
(define-fun rule.finish () Bool
  (and on_elected (= x me) (not new_participant) new_has_leader (= new_leader me) (= out_count 0)))
; participant after the step
(define-fun participant.next ((p Int)) Bool (ite (= p actor) new_participant (participant p)))
; has_leader after the step
(define-fun has_leader.next ((p Int)) Bool (ite (= p actor) new_has_leader (has_leader p)))
; leader after the step
(define-fun leader.next ((p Int)) Int (ite (= p actor) new_leader (leader p)))
; sent after the step
(define-fun sent.next ((p Int)) Int (ite (= p actor) (+ (sent p) out_count) (sent p)))
; delivered after the step
(define-fun delivered.next ((p Int)) Int
  (ite (and (= p inlink) (not on_start)) (+ (delivered p) 1) (delivered p)))
; is_elected after the step
(define-fun is_elected.next ((p Int) (i Int)) Bool
  (ite (and (= p actor) (>= i (sent p))) (out_elected (- i (sent p))) (is_elected p i)))
; value after the step
(define-fun value.next ((p Int) (i Int)) Int
  (ite (and (= p actor) (>= i (sent p))) (out_id (- i (sent p))) (value p i)))
; begun after the step
(define-fun begun.next () Bool true)
; has_heard after the step
(define-fun has_heard.next ((p Int)) Bool (or (has_heard p) (and (= p actor) (not on_start))))
; last_heard after the step
(define-fun last_heard.next ((p Int)) Int (ite (and (= p actor) (not on_start)) x (last_heard p)))
; front after the step
(define-fun front.next () Int (ite takes_over actor front))
; announced after the step
(define-fun announced.next () Bool (ite takes_over (out_elected last) announced))
; best after the step
(define-fun best.next () Int (ite takes_over (out_id last) best))
; logged after the step
(define-fun logged.next ((p Int) (i Int)) Bool (and (<= 0 i) (< i (sent.next p))))
; in_flight after the step
(define-fun in_flight.next ((p Int) (i Int)) Bool (and (logged.next p i) (<= (delivered.next p) i)))

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
; An ELECTION carries the id of a process between the largest id and the sender. So no smaller id
; ever gets past the largest.
(define-fun origin ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i) (not (is_elected p i)))
      (and (is_id (value p i)) (<= (pos (value p i)) p))))
(define-fun origin.next ((p Int) (i Int)) Bool
  (=> (and (process p) (logged.next p i) (not (is_elected.next p i)))
      (and (is_id (value.next p i)) (<= (pos (value.next p i)) p))))
; Every ELECTED carries the largest id.
(define-fun elected_max ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i) (is_elected p i)) (= (value p i) max_id)))
(define-fun elected_max.next ((p Int) (i Int)) Bool
  (=> (and (process p) (logged.next p i) (is_elected.next p i)) (= (value.next p i) max_id)))
; A recorded leader is the largest id.
(define-fun leader_max ((p Int)) Bool (=> (and (process p) (has_leader p)) (= (leader p) max_id)))
(define-fun leader_max.next ((p Int)) Bool
  (=> (and (process p) (has_leader.next p)) (= (leader.next p) max_id)))
; A link delivers no more than was sent.
(define-fun counters ((p Int)) Bool
  (=> (process p) (and (<= 0 (delivered p)) (<= (delivered p) (sent p)))))
(define-fun counters.next ((p Int)) Bool
  (=> (process p) (and (<= 0 (delivered.next p)) (<= (delivered.next p) (sent.next p)))))
; A process has sent something just when it is a participant or knows the leader.
(define-fun active ((p Int)) Bool
  (=> (process p) (= (> (sent p) 0) (or (participant p) (has_leader p)))))
(define-fun active.next ((p Int)) Bool
  (=> (process p) (= (> (sent.next p) 0) (or (participant.next p) (has_leader.next p)))))
; A process that knows the leader is no participant.
(define-fun cleared ((p Int)) Bool (=> (and (process p) (has_leader p)) (not (participant p))))
(define-fun cleared.next ((p Int)) Bool
  (=> (and (process p) (has_leader.next p)) (not (participant.next p))))
; A process sends ELECTIONs with rising ids, and nothing after an ELECTED.
(define-fun increasing ((p Int) (i Int) (j Int)) Bool
  (=> (and (process p) (logged p i) (logged p j) (< i j))
      (and (not (is_elected p i)) (or (is_elected p j) (< (value p i) (value p j))))))
(define-fun increasing.next ((p Int) (i Int) (j Int)) Bool
  (=> (and (process p) (logged.next p i) (logged.next p j) (< i j))
      (and (not (is_elected.next p i))
           (or (is_elected.next p j) (< (value.next p i) (value.next p j))))))
; An id that a process has sent is its own, or at most the last that it received.
(define-fun causal ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i) (distinct (value p i) (id p)))
      (and (has_heard p) (<= (value p i) (last_heard p)))))
(define-fun causal.next ((p Int) (i Int)) Bool
  (=> (and (process p) (logged.next p i) (distinct (value.next p i) (id p)))
      (and (has_heard.next p) (<= (value.next p i) (last_heard.next p)))))
; The last id that a process received is the last that its incoming link delivered.
(define-fun heard ((p Int) (q Int)) Bool
  (=> (and (process p) (process q) (= p (before q)) (has_heard q))
      (and (> (delivered p) 0) (= (last_heard q) (value p (- (delivered p) 1))))))
(define-fun heard.next ((p Int) (q Int)) Bool
  (=> (and (process p) (process q) (= p (before q)) (has_heard.next q))
      (and (> (delivered.next p) 0) (= (last_heard.next q) (value.next p (- (delivered.next p) 1))))))
; The champion is the last entry of the front link.
(define-fun champion () Bool
  (=> begun
      (and (process front) (> (sent front) 0) (= (is_elected front (- (sent front) 1)) announced)
           (= (value front (- (sent front) 1)) best))))
(define-fun champion.next () Bool
  (=> begun.next
      (and (process front.next) (> (sent.next front.next) 0)
           (= (is_elected.next front.next (- (sent.next front.next) 1)) announced.next)
           (= (value.next front.next (- (sent.next front.next) 1)) best.next))))
; No message beats the champion, and no ELECTED is ahead of it.
(define-fun top ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i))
      (and (<= (value p i) best) (=> (is_elected p i) (and announced (<= p front))))))
(define-fun top.next ((p Int) (i Int)) Bool
  (=> (and (process p) (logged.next p i))
      (and (<= (value.next p i) best.next)
           (=> (is_elected.next p i) (and announced.next (<= p front.next))))))
; The champion is at least the id of each process that has sent something.
(define-fun awake ((p Int)) Bool (=> (and (process p) (> (sent p) 0)) (and begun (<= (id p) best))))
(define-fun awake.next ((p Int)) Bool
  (=> (and (process p) (> (sent.next p) 0)) (and begun.next (<= (id p) best.next))))
; The champion is in flight until the announcement has gone all the way round.
(define-fun alive () Bool
  (=> begun (or (< (delivered front) (sent front)) (and announced (= front (- n 1))))))
(define-fun alive.next () Bool
  (=> begun.next
      (or (< (delivered.next front.next) (sent.next front.next))
          (and announced.next (= front.next (- n 1))))))
; Only the front link has the largest id in flight.
(define-fun one_token ((p Int) (i Int)) Bool
  (=> (and (process p) (in_flight p i) (= (value p i) max_id)) (= p front)))
(define-fun one_token.next ((p Int) (i Int)) Bool
  (=> (and (process p) (in_flight.next p i) (= (value.next p i) max_id)) (= p front.next)))
; No ELECTION is in flight behind the largest id's, and none once that has won.
(define-fun swept ((p Int) (i Int)) Bool
  (=> (and (process p) (in_flight p i) (not (is_elected p i)))
      (and (not announced) (=> (= best max_id) (>= p front)))))
(define-fun swept.next ((p Int) (i Int)) Bool
  (=> (and (process p) (in_flight.next p i) (not (is_elected.next p i)))
      (and (not announced.next) (=> (= best.next max_id) (>= p front.next)))))
; Each process that the largest id has passed has sent something.
(define-fun woken ((p Int)) Bool
  (=> (and (process p) (or announced (and begun (= best max_id) (<= p front)))) (> (sent p) 0)))
(define-fun woken.next ((p Int)) Bool
  (=> (and (process p) (or announced.next (and begun.next (= best.next max_id) (<= p front.next))))
      (> (sent.next p) 0)))
; Just those know the leader whom the announcement has passed.
(define-fun knows ((p Int)) Bool (=> (process p) (= (has_leader p) (and announced (<= p front)))))
(define-fun knows.next ((p Int)) Bool
  (=> (process p) (= (has_leader.next p) (and announced.next (<= p front.next)))))
; The last message of a process that knows the leader is an ELECTED.
(define-fun passed_on ((p Int)) Bool
  (=> (and (process p) (has_leader p)) (is_elected p (- (sent p) 1))))
(define-fun passed_on.next ((p Int)) Bool
  (=> (and (process p) (has_leader.next p)) (is_elected.next p (- (sent.next p) 1))))
; A process has sent at most one message more than it has received.
(define-fun paced ((p Int) (q Int)) Bool
  (=> (and (process p) (process q) (= p (before q))) (<= (sent q) (+ (delivered p) 1))))
(define-fun paced.next ((p Int) (q Int)) Bool
  (=> (and (process p) (process q) (= p (before q))) (<= (sent.next q) (+ (delivered.next p) 1))))
; The process at position p sends at most p + 1 messages, and one more with the result.
(define-fun budget ((p Int)) Bool (=> (process p) (<= (sent p) (+ p (ite (has_leader p) 2 1)))))
(define-fun budget.next ((p Int)) Bool
  (=> (process p) (<= (sent.next p) (+ p (ite (has_leader.next p) 2 1)))))
(define-fun initial_participant ((p Int)) Bool (=> (process p) (not (participant p))))
(define-fun initial_has_leader ((p Int)) Bool (=> (process p) (not (has_leader p))))
(define-fun initial_sent ((p Int)) Bool (=> (process p) (= (sent p) 0)))
(define-fun initial_delivered ((p Int)) Bool (=> (process p) (= (delivered p) 0)))
(define-fun initial_begun () Bool (not begun))
(define-fun initial_has_heard ((p Int)) Bool (=> (process p) (not (has_heard p))))
(define-fun initial_announced () Bool (not announced))

; ---- Axioms
(assert some_process)
(assert (forall ((p Int)) (largest_first p)))
(assert (forall ((p Int)) (unique_ids p)))

; Arbitrary values, at which an obligation tries to make its formula false.
(declare-const p Int)
(declare-const q Int)
(declare-const i Int)
(declare-const j Int)
(declare-const v Int)

; ---- In the initial state
(push 1)
(assert (forall ((p Int)) (initial_participant p)))
(assert (forall ((p Int)) (initial_has_leader p)))
(assert (forall ((p Int)) (initial_sent p)))
(assert (forall ((p Int)) (initial_delivered p)))
(assert initial_begun)
(assert (forall ((p Int)) (initial_has_heard p)))
(assert initial_announced)

(echo "origin holds initially: expect unsat")
(push 1)
(assert (not (origin p i)))
(check-sat)
(pop 1)

(echo "elected_max holds initially: expect unsat")
(push 1)
(assert (not (elected_max p i)))
(check-sat)
(pop 1)

(echo "leader_max holds initially: expect unsat")
(push 1)
(assert (not (leader_max p)))
(check-sat)
(pop 1)

(echo "counters holds initially: expect unsat")
(push 1)
(assert (not (counters p)))
(check-sat)
(pop 1)

(echo "active holds initially: expect unsat")
(push 1)
(assert (not (active p)))
(check-sat)
(pop 1)

(echo "cleared holds initially: expect unsat")
(push 1)
(assert (not (cleared p)))
(check-sat)
(pop 1)

(echo "increasing holds initially: expect unsat")
(push 1)
(assert (not (increasing p i j)))
(check-sat)
(pop 1)

(echo "causal holds initially: expect unsat")
(push 1)
(assert (not (causal p i)))
(check-sat)
(pop 1)

(echo "heard holds initially: expect unsat")
(push 1)
(assert (not (heard p q)))
(check-sat)
(pop 1)

(echo "champion holds initially: expect unsat")
(push 1)
(assert (not champion))
(check-sat)
(pop 1)

(echo "top holds initially: expect unsat")
(push 1)
(assert (not (top p i)))
(check-sat)
(pop 1)

(echo "awake holds initially: expect unsat")
(push 1)
(assert (not (awake p)))
(check-sat)
(pop 1)

(echo "alive holds initially: expect unsat")
(push 1)
(assert (not alive))
(check-sat)
(pop 1)

(echo "one_token holds initially: expect unsat")
(push 1)
(assert (not (one_token p i)))
(check-sat)
(pop 1)

(echo "swept holds initially: expect unsat")
(push 1)
(assert (not (swept p i)))
(check-sat)
(pop 1)

(echo "woken holds initially: expect unsat")
(push 1)
(assert (not (woken p)))
(check-sat)
(pop 1)

(echo "knows holds initially: expect unsat")
(push 1)
(assert (not (knows p)))
(check-sat)
(pop 1)

(echo "passed_on holds initially: expect unsat")
(push 1)
(assert (not (passed_on p)))
(check-sat)
(pop 1)

(echo "paced holds initially: expect unsat")
(push 1)
(assert (not (paced p q)))
(check-sat)
(pop 1)

(echo "budget holds initially: expect unsat")
(push 1)
(assert (not (budget p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert step)

(echo "start keeps origin: expect unsat")
(push 1)
(assert rule.start)
(assert (not (origin.next p i)))
(check-sat)
(pop 1)

(echo "forward keeps origin: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (origin.next p i)))
(check-sat)
(pop 1)

(echo "replace keeps origin: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (origin.next p i)))
(check-sat)
(pop 1)

(echo "discard keeps origin: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (origin.next p i)))
(check-sat)
(pop 1)

(echo "win keeps origin: expect unsat")
(push 1)
(assert rule.win)
(assert (not (origin.next p i)))
(check-sat)
(pop 1)

(echo "relay keeps origin: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (origin.next p i)))
(check-sat)
(pop 1)

(echo "finish keeps origin: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (origin.next p i)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert step)

(echo "start keeps elected_max: expect unsat")
(push 1)
(assert rule.start)
(assert (not (elected_max.next p i)))
(check-sat)
(pop 1)

(echo "forward keeps elected_max: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (elected_max.next p i)))
(check-sat)
(pop 1)

(echo "replace keeps elected_max: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (elected_max.next p i)))
(check-sat)
(pop 1)

(echo "discard keeps elected_max: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (elected_max.next p i)))
(check-sat)
(pop 1)

(echo "win keeps elected_max: expect unsat")
(push 1)
(assert rule.win)
(assert (not (elected_max.next p i)))
(check-sat)
(pop 1)

(echo "relay keeps elected_max: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (elected_max.next p i)))
(check-sat)
(pop 1)

(echo "finish keeps elected_max: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (elected_max.next p i)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int)) (leader_max p)))
(assert step)

(echo "start keeps leader_max: expect unsat")
(push 1)
(assert rule.start)
(assert (not (leader_max.next p)))
(check-sat)
(pop 1)

(echo "forward keeps leader_max: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (leader_max.next p)))
(check-sat)
(pop 1)

(echo "replace keeps leader_max: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (leader_max.next p)))
(check-sat)
(pop 1)

(echo "discard keeps leader_max: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (leader_max.next p)))
(check-sat)
(pop 1)

(echo "win keeps leader_max: expect unsat")
(push 1)
(assert rule.win)
(assert (not (leader_max.next p)))
(check-sat)
(pop 1)

(echo "relay keeps leader_max: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (leader_max.next p)))
(check-sat)
(pop 1)

(echo "finish keeps leader_max: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (leader_max.next p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int)) (counters p)))
(assert step)

(echo "start keeps counters: expect unsat")
(push 1)
(assert rule.start)
(assert (not (counters.next p)))
(check-sat)
(pop 1)

(echo "forward keeps counters: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (counters.next p)))
(check-sat)
(pop 1)

(echo "replace keeps counters: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (counters.next p)))
(check-sat)
(pop 1)

(echo "discard keeps counters: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (counters.next p)))
(check-sat)
(pop 1)

(echo "win keeps counters: expect unsat")
(push 1)
(assert rule.win)
(assert (not (counters.next p)))
(check-sat)
(pop 1)

(echo "relay keeps counters: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (counters.next p)))
(check-sat)
(pop 1)

(echo "finish keeps counters: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (counters.next p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int)) (counters p)))
(assert (forall ((p Int)) (active p)))
(assert (forall ((p Int) (i Int)) (top p i)))
(assert (forall ((p Int)) (woken p)))
(assert step)

(echo "start keeps active: expect unsat")
(push 1)
(assert rule.start)
(assert (not (active.next p)))
(check-sat)
(pop 1)

(echo "forward keeps active: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (active.next p)))
(check-sat)
(pop 1)

(echo "replace keeps active: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (active.next p)))
(check-sat)
(pop 1)

(echo "discard keeps active: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (active.next p)))
(check-sat)
(pop 1)

(echo "win keeps active: expect unsat")
(push 1)
(assert rule.win)
(assert (not (active.next p)))
(check-sat)
(pop 1)

(echo "relay keeps active: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (active.next p)))
(check-sat)
(pop 1)

(echo "finish keeps active: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (active.next p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int)) (cleared p)))
(assert (forall ((p Int) (i Int)) (swept p i)))
(assert (forall ((p Int)) (knows p)))
(assert step)

(echo "start keeps cleared: expect unsat")
(push 1)
(assert rule.start)
(assert (not (cleared.next p)))
(check-sat)
(pop 1)

(echo "forward keeps cleared: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (cleared.next p)))
(check-sat)
(pop 1)

(echo "replace keeps cleared: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (cleared.next p)))
(check-sat)
(pop 1)

(echo "discard keeps cleared: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (cleared.next p)))
(check-sat)
(pop 1)

(echo "win keeps cleared: expect unsat")
(push 1)
(assert rule.win)
(assert (not (cleared.next p)))
(check-sat)
(pop 1)

(echo "relay keeps cleared: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (cleared.next p)))
(check-sat)
(pop 1)

(echo "finish keeps cleared: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (cleared.next p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int)) (counters p)))
(assert (forall ((p Int)) (active p)))
(assert (forall ((p Int) (i Int) (j Int)) (increasing p i j)))
(assert (forall ((p Int) (i Int)) (causal p i)))
(assert (forall ((p Int) (q Int)) (heard p q)))
(assert (forall ((p Int) (i Int)) (top p i)))
(assert (forall ((p Int) (i Int)) (one_token p i)))
(assert (forall ((p Int) (i Int)) (swept p i)))
(assert (forall ((p Int)) (passed_on p)))
(assert step)

(echo "start keeps increasing: expect unsat")
(push 1)
(assert rule.start)
(assert (not (increasing.next p i j)))
(check-sat)
(pop 1)

(echo "forward keeps increasing: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (increasing.next p i j)))
(check-sat)
(pop 1)

(echo "replace keeps increasing: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (increasing.next p i j)))
(check-sat)
(pop 1)

(echo "discard keeps increasing: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (increasing.next p i j)))
(check-sat)
(pop 1)

(echo "win keeps increasing: expect unsat")
(push 1)
(assert rule.win)
(assert (not (increasing.next p i j)))
(check-sat)
(pop 1)

(echo "relay keeps increasing: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (increasing.next p i j)))
(check-sat)
(pop 1)

(echo "finish keeps increasing: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (increasing.next p i j)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int) (i Int) (j Int)) (increasing p i j)))
(assert (forall ((p Int) (i Int)) (causal p i)))
(assert (forall ((p Int) (q Int)) (heard p q)))
(assert champion)
(assert (forall ((p Int) (i Int)) (top p i)))
(assert (forall ((p Int)) (awake p)))
(assert step)

(echo "start keeps causal: expect unsat")
(push 1)
(assert rule.start)
(assert (not (causal.next p i)))
(check-sat)
(pop 1)

(echo "forward keeps causal: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (causal.next p i)))
(check-sat)
(pop 1)

(echo "replace keeps causal: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (causal.next p i)))
(check-sat)
(pop 1)

(echo "discard keeps causal: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (causal.next p i)))
(check-sat)
(pop 1)

(echo "win keeps causal: expect unsat")
(push 1)
(assert rule.win)
(assert (not (causal.next p i)))
(check-sat)
(pop 1)

(echo "relay keeps causal: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (causal.next p i)))
(check-sat)
(pop 1)

(echo "finish keeps causal: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (causal.next p i)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int)) (counters p)))
(assert (forall ((p Int) (q Int)) (heard p q)))
(assert step)

(echo "start keeps heard: expect unsat")
(push 1)
(assert rule.start)
(assert (not (heard.next p q)))
(check-sat)
(pop 1)

(echo "forward keeps heard: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (heard.next p q)))
(check-sat)
(pop 1)

(echo "replace keeps heard: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (heard.next p q)))
(check-sat)
(pop 1)

(echo "discard keeps heard: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (heard.next p q)))
(check-sat)
(pop 1)

(echo "win keeps heard: expect unsat")
(push 1)
(assert rule.win)
(assert (not (heard.next p q)))
(check-sat)
(pop 1)

(echo "relay keeps heard: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (heard.next p q)))
(check-sat)
(pop 1)

(echo "finish keeps heard: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (heard.next p q)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int)) (counters p)))
(assert (forall ((p Int)) (active p)))
(assert (forall ((p Int) (i Int) (j Int)) (increasing p i j)))
(assert (forall ((p Int) (i Int)) (causal p i)))
(assert (forall ((p Int) (q Int)) (heard p q)))
(assert champion)
(assert (forall ((p Int)) (awake p)))
(assert (forall ((p Int) (i Int)) (swept p i)))
(assert step)

(echo "start keeps champion: expect unsat")
(push 1)
(assert rule.start)
(assert (not champion.next))
(check-sat)
(pop 1)

(echo "forward keeps champion: expect unsat")
(push 1)
(assert rule.forward)
(assert (not champion.next))
(check-sat)
(pop 1)

(echo "replace keeps champion: expect unsat")
(push 1)
(assert rule.replace)
(assert (not champion.next))
(check-sat)
(pop 1)

(echo "discard keeps champion: expect unsat")
(push 1)
(assert rule.discard)
(assert (not champion.next))
(check-sat)
(pop 1)

(echo "win keeps champion: expect unsat")
(push 1)
(assert rule.win)
(assert (not champion.next))
(check-sat)
(pop 1)

(echo "relay keeps champion: expect unsat")
(push 1)
(assert rule.relay)
(assert (not champion.next))
(check-sat)
(pop 1)

(echo "finish keeps champion: expect unsat")
(push 1)
(assert rule.finish)
(assert (not champion.next))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert champion)
(assert (forall ((p Int) (i Int)) (top p i)))
(assert (forall ((p Int)) (awake p)))
(assert (forall ((p Int) (i Int)) (one_token p i)))
(assert (forall ((p Int) (i Int)) (swept p i)))
(assert step)

(echo "start keeps top: expect unsat")
(push 1)
(assert rule.start)
(assert (not (top.next p i)))
(check-sat)
(pop 1)

(echo "forward keeps top: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (top.next p i)))
(check-sat)
(pop 1)

(echo "replace keeps top: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (top.next p i)))
(check-sat)
(pop 1)

(echo "discard keeps top: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (top.next p i)))
(check-sat)
(pop 1)

(echo "win keeps top: expect unsat")
(push 1)
(assert rule.win)
(assert (not (top.next p i)))
(check-sat)
(pop 1)

(echo "relay keeps top: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (top.next p i)))
(check-sat)
(pop 1)

(echo "finish keeps top: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (top.next p i)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert champion)
(assert (forall ((p Int)) (awake p)))
(assert step)

(echo "start keeps awake: expect unsat")
(push 1)
(assert rule.start)
(assert (not (awake.next p)))
(check-sat)
(pop 1)

(echo "forward keeps awake: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (awake.next p)))
(check-sat)
(pop 1)

(echo "replace keeps awake: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (awake.next p)))
(check-sat)
(pop 1)

(echo "discard keeps awake: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (awake.next p)))
(check-sat)
(pop 1)

(echo "win keeps awake: expect unsat")
(push 1)
(assert rule.win)
(assert (not (awake.next p)))
(check-sat)
(pop 1)

(echo "relay keeps awake: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (awake.next p)))
(check-sat)
(pop 1)

(echo "finish keeps awake: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (awake.next p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int)) (counters p)))
(assert (forall ((p Int)) (active p)))
(assert champion)
(assert (forall ((p Int)) (awake p)))
(assert alive)
(assert step)

(echo "start keeps alive: expect unsat")
(push 1)
(assert rule.start)
(assert (not alive.next))
(check-sat)
(pop 1)

(echo "forward keeps alive: expect unsat")
(push 1)
(assert rule.forward)
(assert (not alive.next))
(check-sat)
(pop 1)

(echo "replace keeps alive: expect unsat")
(push 1)
(assert rule.replace)
(assert (not alive.next))
(check-sat)
(pop 1)

(echo "discard keeps alive: expect unsat")
(push 1)
(assert rule.discard)
(assert (not alive.next))
(check-sat)
(pop 1)

(echo "win keeps alive: expect unsat")
(push 1)
(assert rule.win)
(assert (not alive.next))
(check-sat)
(pop 1)

(echo "relay keeps alive: expect unsat")
(push 1)
(assert rule.relay)
(assert (not alive.next))
(check-sat)
(pop 1)

(echo "finish keeps alive: expect unsat")
(push 1)
(assert rule.finish)
(assert (not alive.next))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int)) (active p)))
(assert (forall ((p Int) (i Int) (j Int)) (increasing p i j)))
(assert champion)
(assert (forall ((p Int)) (awake p)))
(assert (forall ((p Int) (i Int)) (one_token p i)))
(assert (forall ((p Int) (i Int)) (swept p i)))
(assert (forall ((p Int)) (woken p)))
(assert (forall ((p Int)) (knows p)))
(assert step)

(echo "start keeps one_token: expect unsat")
(push 1)
(assert rule.start)
(assert (not (one_token.next p i)))
(check-sat)
(pop 1)

(echo "forward keeps one_token: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (one_token.next p i)))
(check-sat)
(pop 1)

(echo "replace keeps one_token: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (one_token.next p i)))
(check-sat)
(pop 1)

(echo "discard keeps one_token: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (one_token.next p i)))
(check-sat)
(pop 1)

(echo "win keeps one_token: expect unsat")
(push 1)
(assert rule.win)
(assert (not (one_token.next p i)))
(check-sat)
(pop 1)

(echo "relay keeps one_token: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (one_token.next p i)))
(check-sat)
(pop 1)

(echo "finish keeps one_token: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (one_token.next p i)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int)) (active p)))
(assert (forall ((p Int) (i Int) (j Int)) (increasing p i j)))
(assert champion)
(assert (forall ((p Int)) (awake p)))
(assert (forall ((p Int) (i Int)) (one_token p i)))
(assert (forall ((p Int) (i Int)) (swept p i)))
(assert (forall ((p Int)) (woken p)))
(assert step)

(echo "start keeps swept: expect unsat")
(push 1)
(assert rule.start)
(assert (not (swept.next p i)))
(check-sat)
(pop 1)

(echo "forward keeps swept: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (swept.next p i)))
(check-sat)
(pop 1)

(echo "replace keeps swept: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (swept.next p i)))
(check-sat)
(pop 1)

(echo "discard keeps swept: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (swept.next p i)))
(check-sat)
(pop 1)

(echo "win keeps swept: expect unsat")
(push 1)
(assert rule.win)
(assert (not (swept.next p i)))
(check-sat)
(pop 1)

(echo "relay keeps swept: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (swept.next p i)))
(check-sat)
(pop 1)

(echo "finish keeps swept: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (swept.next p i)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert (forall ((p Int)) (counters p)))
(assert champion)
(assert (forall ((p Int) (i Int)) (top p i)))
(assert (forall ((p Int)) (awake p)))
(assert (forall ((p Int) (i Int)) (one_token p i)))
(assert (forall ((p Int)) (woken p)))
(assert step)

(echo "start keeps woken: expect unsat")
(push 1)
(assert rule.start)
(assert (not (woken.next p)))
(check-sat)
(pop 1)

(echo "forward keeps woken: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (woken.next p)))
(check-sat)
(pop 1)

(echo "replace keeps woken: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (woken.next p)))
(check-sat)
(pop 1)

(echo "discard keeps woken: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (woken.next p)))
(check-sat)
(pop 1)

(echo "win keeps woken: expect unsat")
(push 1)
(assert rule.win)
(assert (not (woken.next p)))
(check-sat)
(pop 1)

(echo "relay keeps woken: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (woken.next p)))
(check-sat)
(pop 1)

(echo "finish keeps woken: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (woken.next p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int)) (active p)))
(assert champion)
(assert (forall ((p Int) (i Int)) (top p i)))
(assert (forall ((p Int)) (awake p)))
(assert (forall ((p Int) (i Int)) (one_token p i)))
(assert (forall ((p Int) (i Int)) (swept p i)))
(assert (forall ((p Int)) (knows p)))
(assert step)

(echo "start keeps knows: expect unsat")
(push 1)
(assert rule.start)
(assert (not (knows.next p)))
(check-sat)
(pop 1)

(echo "forward keeps knows: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (knows.next p)))
(check-sat)
(pop 1)

(echo "replace keeps knows: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (knows.next p)))
(check-sat)
(pop 1)

(echo "discard keeps knows: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (knows.next p)))
(check-sat)
(pop 1)

(echo "win keeps knows: expect unsat")
(push 1)
(assert rule.win)
(assert (not (knows.next p)))
(check-sat)
(pop 1)

(echo "relay keeps knows: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (knows.next p)))
(check-sat)
(pop 1)

(echo "finish keeps knows: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (knows.next p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int) (i Int)) (top p i)))
(assert (forall ((p Int) (i Int)) (swept p i)))
(assert (forall ((p Int)) (knows p)))
(assert (forall ((p Int)) (passed_on p)))
(assert step)

(echo "start keeps passed_on: expect unsat")
(push 1)
(assert rule.start)
(assert (not (passed_on.next p)))
(check-sat)
(pop 1)

(echo "forward keeps passed_on: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (passed_on.next p)))
(check-sat)
(pop 1)

(echo "replace keeps passed_on: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (passed_on.next p)))
(check-sat)
(pop 1)

(echo "discard keeps passed_on: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (passed_on.next p)))
(check-sat)
(pop 1)

(echo "win keeps passed_on: expect unsat")
(push 1)
(assert rule.win)
(assert (not (passed_on.next p)))
(check-sat)
(pop 1)

(echo "relay keeps passed_on: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (passed_on.next p)))
(check-sat)
(pop 1)

(echo "finish keeps passed_on: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (passed_on.next p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int)) (counters p)))
(assert (forall ((p Int)) (active p)))
(assert (forall ((p Int) (q Int)) (paced p q)))
(assert step)

(echo "start keeps paced: expect unsat")
(push 1)
(assert rule.start)
(assert (not (paced.next p q)))
(check-sat)
(pop 1)

(echo "forward keeps paced: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (paced.next p q)))
(check-sat)
(pop 1)

(echo "replace keeps paced: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (paced.next p q)))
(check-sat)
(pop 1)

(echo "discard keeps paced: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (paced.next p q)))
(check-sat)
(pop 1)

(echo "win keeps paced: expect unsat")
(push 1)
(assert rule.win)
(assert (not (paced.next p q)))
(check-sat)
(pop 1)

(echo "relay keeps paced: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (paced.next p q)))
(check-sat)
(pop 1)

(echo "finish keeps paced: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (paced.next p q)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int)) (active p)))
(assert (forall ((p Int) (i Int)) (swept p i)))
(assert (forall ((p Int)) (knows p)))
(assert (forall ((p Int) (q Int)) (paced p q)))
(assert (forall ((p Int)) (budget p)))
(assert step)

(echo "start keeps budget: expect unsat")
(push 1)
(assert rule.start)
(assert (not (budget.next p)))
(check-sat)
(pop 1)

(echo "forward keeps budget: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (budget.next p)))
(check-sat)
(pop 1)

(echo "replace keeps budget: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (budget.next p)))
(check-sat)
(pop 1)

(echo "discard keeps budget: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (budget.next p)))
(check-sat)
(pop 1)

(echo "win keeps budget: expect unsat")
(push 1)
(assert rule.win)
(assert (not (budget.next p)))
(check-sat)
(pop 1)

(echo "relay keeps budget: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (budget.next p)))
(check-sat)
(pop 1)

(echo "finish keeps budget: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (budget.next p)))
(check-sat)
(pop 1)
(pop 1)
