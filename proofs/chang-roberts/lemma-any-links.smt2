; Lemma for chang-roberts: the invariant on any links. Each obligation asks for a counterexample, so
; unsat proves it, for every n >= 1.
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
(declare-fun out_elected (Int) Bool) ; the step's message i, from 0, is an ELECTED
(declare-fun out_id (Int) Int) ; the id in the step's message i
(declare-fun participant (Int) Bool) ; p's participant flag
(declare-fun new_participant () Bool) ; the actor's new participant
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun new_has_leader () Bool) ; the actor's new has_leader
(declare-fun leader (Int) Int) ; the leader that p has recorded
(declare-fun new_leader () Int) ; the actor's new leader
; the step sends ELECTION(v)
(define-fun sends_election ((v Int)) Bool
  (and (> out_count 0) (not (out_elected 0)) (= (out_id 0) v)))
; the step sends ELECTED(v)
(define-fun sends_elected ((v Int)) Bool (and (> out_count 0) (out_elected 0) (= (out_id 0) v)))
(declare-fun sent_election (Int Int) Bool) ; p has at some time sent ELECTION(v)
(declare-fun sent_elected (Int Int) Bool) ; p has at some time sent ELECTED(v)
; a process starts, or gets a message that can come
(define-fun step () Bool
  (and (process actor)
       (or on_start (ite x_elected (sent_elected inlink x) (sent_election inlink x)))))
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
; has_leader after the step
(define-fun has_leader.next ((p Int)) Bool (ite (= p actor) new_has_leader (has_leader p)))
; leader after the step
(define-fun leader.next ((p Int)) Int (ite (= p actor) new_leader (leader p)))
; sent_election after the step
(define-fun sent_election.next ((p Int) (v Int)) Bool
  (or (sent_election p v) (and (= p actor) (sends_election v))))
; sent_elected after the step
(define-fun sent_elected.next ((p Int) (v Int)) Bool
  (or (sent_elected p v) (and (= p actor) (sends_elected v))))

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
; An ELECTION carries the id of a process between the largest id and the sender. So no smaller id
; ever gets past the largest.
(define-fun origin ((p Int) (v Int)) Bool
  (=> (and (process p) (sent_election p v)) (and (is_id v) (<= (pos v) p))))
(define-fun origin.next ((p Int) (v Int)) Bool
  (=> (and (process p) (sent_election.next p v)) (and (is_id v) (<= (pos v) p))))
; Every ELECTED carries the largest id.
(define-fun elected_max ((p Int) (v Int)) Bool
  (=> (and (process p) (sent_elected p v)) (= v max_id)))
(define-fun elected_max.next ((p Int) (v Int)) Bool
  (=> (and (process p) (sent_elected.next p v)) (= v max_id)))
; A recorded leader is the largest id.
(define-fun leader_max ((p Int)) Bool (=> (and (process p) (has_leader p)) (= (leader p) max_id)))
(define-fun leader_max.next ((p Int)) Bool
  (=> (and (process p) (has_leader.next p)) (= (leader.next p) max_id)))
(define-fun initial_participant ((p Int)) Bool (=> (process p) (not (participant p))))
(define-fun initial_has_leader ((p Int)) Bool (=> (process p) (not (has_leader p))))
(define-fun initial_sent_election ((p Int) (v Int)) Bool (=> (process p) (not (sent_election p v))))
(define-fun initial_sent_elected ((p Int) (v Int)) Bool (=> (process p) (not (sent_elected p v))))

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
(assert (forall ((p Int) (v Int)) (initial_sent_election p v)))
(assert (forall ((p Int) (v Int)) (initial_sent_elected p v)))

(echo "origin holds initially: expect unsat")
(push 1)
(assert (not (origin p v)))
(check-sat)
(pop 1)

(echo "elected_max holds initially: expect unsat")
(push 1)
(assert (not (elected_max p v)))
(check-sat)
(pop 1)

(echo "leader_max holds initially: expect unsat")
(push 1)
(assert (not (leader_max p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (v Int)) (origin p v)))
(assert step)

(echo "start keeps origin: expect unsat")
(push 1)
(assert rule.start)
(assert (not (origin.next p v)))
(check-sat)
(pop 1)

(echo "forward keeps origin: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (origin.next p v)))
(check-sat)
(pop 1)

(echo "replace keeps origin: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (origin.next p v)))
(check-sat)
(pop 1)

(echo "discard keeps origin: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (origin.next p v)))
(check-sat)
(pop 1)

(echo "win keeps origin: expect unsat")
(push 1)
(assert rule.win)
(assert (not (origin.next p v)))
(check-sat)
(pop 1)

(echo "relay keeps origin: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (origin.next p v)))
(check-sat)
(pop 1)

(echo "finish keeps origin: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (origin.next p v)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (v Int)) (origin p v)))
(assert (forall ((p Int) (v Int)) (elected_max p v)))
(assert step)

(echo "start keeps elected_max: expect unsat")
(push 1)
(assert rule.start)
(assert (not (elected_max.next p v)))
(check-sat)
(pop 1)

(echo "forward keeps elected_max: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (elected_max.next p v)))
(check-sat)
(pop 1)

(echo "replace keeps elected_max: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (elected_max.next p v)))
(check-sat)
(pop 1)

(echo "discard keeps elected_max: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (elected_max.next p v)))
(check-sat)
(pop 1)

(echo "win keeps elected_max: expect unsat")
(push 1)
(assert rule.win)
(assert (not (elected_max.next p v)))
(check-sat)
(pop 1)

(echo "relay keeps elected_max: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (elected_max.next p v)))
(check-sat)
(pop 1)

(echo "finish keeps elected_max: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (elected_max.next p v)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (v Int)) (origin p v)))
(assert (forall ((p Int) (v Int)) (elected_max p v)))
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
