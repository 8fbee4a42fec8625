; Theorem termination for chang-roberts, on FIFO links: no fair run is infinite, and at every end a
; leader has declared itself. The clauses that it assumes are proved in lemma-fifo.smt2. Each
; obligation asks for a counterexample, so unsat proves it, for every n >= 1.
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
; how many sends and deliveries link p has left, at most
(define-fun rank ((p Int)) Int (- (* 2 (+ p 2)) (+ (sent p) (delivered p))))
(declare-fun begun () Bool) ; ghost: some process has taken a step
(declare-fun has_heard (Int) Bool) ; ghost: p has received a message
(declare-fun front () Int) ; ghost: the link that the champion was last put on
(declare-fun announced () Bool) ; ghost: the champion is an ELECTED
(declare-fun best () Int) ; ghost: the id in the champion
; a process starts, or gets a message that can come
(define-fun step () Bool
  (and (process actor)
       (or on_start
           (and (in_flight inlink (delivered inlink))
                (= x_elected (is_elected inlink (delivered inlink)))
                (= x (value inlink (delivered inlink)))))))
; the actor may start
(define-fun can_start () Bool (and (not (participant actor)) (not (has_leader actor))))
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
; sent after the step
(define-fun sent.next ((p Int)) Int (ite (= p actor) (+ (sent p) out_count) (sent p)))
; delivered after the step
(define-fun delivered.next ((p Int)) Int
  (ite (and (= p inlink) (not on_start)) (+ (delivered p) 1) (delivered p)))
; rank after the step
(define-fun rank.next ((p Int)) Int (- (* 2 (+ p 2)) (+ (sent.next p) (delivered.next p))))

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
; At the outset each process may start, so a ring cannot pass by doing nothing.
(define-fun can_begin () Bool (=> (process actor) can_start))
; No link's rank is negative.
(define-fun rank_bounded ((p Int)) Bool (=> (process p) (>= (rank p) 0)))
; No step raises a link's rank.
(define-fun rank_never_rises ((p Int)) Bool (=> (process p) (<= (rank.next p) (rank p))))
; A start lowers the rank of the outgoing link, and a delivery of the incoming one.
(define-fun rank_falls ((p Int)) Bool
  (=> (and (process p) (= p (ite on_start actor inlink))) (< (rank.next p) (rank p))))
; At an end, the process with the largest id holds itself leader.
(define-fun leader_declared () Bool (=> begun (and (has_leader 0) (= (leader 0) (id 0)))))
(define-fun initial_participant ((p Int)) Bool (=> (process p) (not (participant p))))
(define-fun initial_has_leader ((p Int)) Bool (=> (process p) (not (has_leader p))))
(define-fun initial_sent ((p Int)) Bool (=> (process p) (= (sent p) 0)))
(define-fun initial_delivered ((p Int)) Bool (=> (process p) (= (delivered p) 0)))
(define-fun initial_begun () Bool (not begun))
(define-fun initial_has_heard ((p Int)) Bool (=> (process p) (not (has_heard p))))
(define-fun initial_announced () Bool (not announced))
; A link delivers no more than was sent.
(define-fun counters ((p Int)) Bool
  (=> (process p) (and (<= 0 (delivered p)) (<= (delivered p) (sent p)))))
; The process at position p sends at most p + 1 messages, and one more with the result.
(define-fun budget ((p Int)) Bool (=> (process p) (<= (sent p) (+ p (ite (has_leader p) 2 1)))))
; A recorded leader is the largest id.
(define-fun leader_max ((p Int)) Bool (=> (and (process p) (has_leader p)) (= (leader p) max_id)))
; The champion is the last entry of the front link.
(define-fun champion () Bool
  (=> begun
      (and (process front) (> (sent front) 0) (= (is_elected front (- (sent front) 1)) announced)
           (= (value front (- (sent front) 1)) best))))
; The champion is in flight until the announcement has gone all the way round.
(define-fun alive () Bool
  (=> begun (or (< (delivered front) (sent front)) (and announced (= front (- n 1))))))
; Just those know the leader whom the announcement has passed.
(define-fun knows ((p Int)) Bool (=> (process p) (= (has_leader p) (and announced (<= p front)))))
; Nothing is in flight.
(define-fun quiet ((p Int)) Bool (=> (process p) (= (delivered p) (sent p))))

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

(echo "can_begin holds initially: expect unsat")
(push 1)
(assert (not can_begin))
(check-sat)
(pop 1)
(pop 1)

; ---- In any state in which these clauses hold
(push 1)
(assert (forall ((p Int)) (counters p)))
(assert (forall ((p Int)) (budget p)))

(echo "rank_bounded holds: expect unsat")
(push 1)
(assert (not (rank_bounded p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert step)

(echo "start satisfies rank_never_rises: expect unsat")
(push 1)
(assert rule.start)
(assert (not (rank_never_rises p)))
(check-sat)
(pop 1)

(echo "forward satisfies rank_never_rises: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (rank_never_rises p)))
(check-sat)
(pop 1)

(echo "replace satisfies rank_never_rises: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (rank_never_rises p)))
(check-sat)
(pop 1)

(echo "discard satisfies rank_never_rises: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (rank_never_rises p)))
(check-sat)
(pop 1)

(echo "win satisfies rank_never_rises: expect unsat")
(push 1)
(assert rule.win)
(assert (not (rank_never_rises p)))
(check-sat)
(pop 1)

(echo "relay satisfies rank_never_rises: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (rank_never_rises p)))
(check-sat)
(pop 1)

(echo "finish satisfies rank_never_rises: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (rank_never_rises p)))
(check-sat)
(pop 1)

(echo "start satisfies rank_falls: expect unsat")
(push 1)
(assert rule.start)
(assert (not (rank_falls p)))
(check-sat)
(pop 1)

(echo "forward satisfies rank_falls: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (rank_falls p)))
(check-sat)
(pop 1)

(echo "replace satisfies rank_falls: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (rank_falls p)))
(check-sat)
(pop 1)

(echo "discard satisfies rank_falls: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (rank_falls p)))
(check-sat)
(pop 1)

(echo "win satisfies rank_falls: expect unsat")
(push 1)
(assert rule.win)
(assert (not (rank_falls p)))
(check-sat)
(pop 1)

(echo "relay satisfies rank_falls: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (rank_falls p)))
(check-sat)
(pop 1)

(echo "finish satisfies rank_falls: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (rank_falls p)))
(check-sat)
(pop 1)
(pop 1)

; ---- In any state in which these clauses hold and nothing is in flight
(push 1)
(assert (forall ((p Int)) (leader_max p)))
(assert champion)
(assert alive)
(assert (forall ((p Int)) (knows p)))
(assert (forall ((p Int)) (quiet p)))

(echo "leader_declared holds: expect unsat")
(push 1)
(assert (not leader_declared))
(check-sat)
(pop 1)
(pop 1)
