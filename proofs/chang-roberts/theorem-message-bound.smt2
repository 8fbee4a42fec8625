; Theorem message-bound for chang-roberts, on FIFO links: at most k+1 ELECTIONs leave the process k
; hops after the largest id: n(n+1)/2 in all. The clauses that it assumes are proved in lemma-
; fifo.smt2. Each obligation asks for a counterexample, so unsat proves it, for every n >= 1.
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
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun sent (Int) Int) ; how many messages p has sent: the length of link p's log
(declare-fun is_elected (Int Int) Bool) ; entry i of link p's log, from 0, is an ELECTED
; link p's log has an entry i
(define-fun logged ((p Int) (i Int)) Bool (and (<= 0 i) (< i (sent p))))

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
; Every ELECTION on link p has one of the p + 1 indices from 0 to p.
(define-fun few_elections ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i) (not (is_elected p i))) (and (<= 0 i) (<= i p))))
; The last message of a process that knows the leader is an ELECTED.
(define-fun passed_on ((p Int)) Bool
  (=> (and (process p) (has_leader p)) (is_elected p (- (sent p) 1))))
; The process at position p sends at most p + 1 messages, and one more with the result.
(define-fun budget ((p Int)) Bool (=> (process p) (<= (sent p) (+ p (ite (has_leader p) 2 1)))))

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

; ---- In any state in which these clauses hold
(push 1)
(assert (forall ((p Int)) (passed_on p)))
(assert (forall ((p Int)) (budget p)))

(echo "few_elections holds: expect unsat")
(push 1)
(assert (not (few_elections p i)))
(check-sat)
(pop 1)
(pop 1)
