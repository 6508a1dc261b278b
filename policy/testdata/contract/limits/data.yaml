refund: 500
